#include "plugin/generations.hpp"

#include <algorithm>

#include "function/managed_thread.hpp"
#include "gate/gate.hpp"
#include "object/kept.hpp"

namespace tenon::core {
namespace {

// Releasing an object runs its destructor, which may be waiting for the thread that unloads. So the
// wait for an old process has a limit, after which the report says what is left.
constexpr std::chrono::seconds longest_wait_for_process(5);

// Lists the generations that have been closed but are still mapped. The list is shared by all
// runtimes, so that the generations of a closed runtime are still rechecked.
struct StuckGenerations {
    Mutex mutex;
    std::vector<SharedPtr<Generation>> all TENON_GUARDED_BY(mutex);

    // Tenon keeps these generations mapped on purpose, so they are not rechecked.
    std::vector<SharedPtr<Generation>> kept TENON_GUARDED_BY(mutex);
};

void retry_stuck() {
    StuckGenerations& stuck = immortal<StuckGenerations>();
    std::vector<SharedPtr<Generation>> all;
    {
        const Lock lock(stuck.mutex);
        all = stuck.all;
    }
    if (all.empty()) return;
    // Asking about one library lets the linker unmap all that nothing keeps any longer.
    all.back()->recheck();
    const std::set<std::string> mapped = linker::mapped_files();
    for (const SharedPtr<Generation>& each : all)
        if (!mapped.contains(std::string(each->linker_path()))) each->recheck();
}

void note_stuck(Generation& generation, bool is_stuck) {
    StuckGenerations& stuck = immortal<StuckGenerations>();
    const Lock lock(stuck.mutex);
    std::erase_if(stuck.all,
                  [&](const SharedPtr<Generation>& each) { return each.get() == &generation; });
    if (is_stuck) (generation.is_kept() ? stuck.kept : stuck.all).emplace_back(&generation);
}

} // namespace

SharedPtr<Generation> Generations::open(tn_runtime& runtime, Image image,
                                        Dependencies dependencies) {
    retry_stuck();
    auto generation =
        SharedPtr<Generation>::make(runtime, std::move(image), std::move(dependencies),
                                    [this](Generation& closed) { finish(closed); });
    {
        const Lock lock(mutex_);
        mapped_.push_back({generation});
    }
    try {
        generation->open();
    } catch (...) {
        retire(*generation, Reason::Rejected);
        throw;
    }
    return generation;
}

Generations::Record* Generations::find(const Generation& generation) noexcept {
    const auto found = std::ranges::find_if(
        mapped_, [&](const Record& each) { return each.generation.get() == &generation; });
    return found != mapped_.end() ? &*found : nullptr;
}

void Generations::set_up(Generation& generation) {
    try {
        const Turn turn(setting_up_);
        if (!turn) fail(TN_WRONG_STATE, "its shutdown hook is running, and waits for this thread");
        generation.initialise();
        const Lock lock(mutex_);
        find(generation)->set_up_number = ++set_ups_;
    } catch (...) {
        run_due_shutdowns();
        throw;
    }
    run_due_shutdowns();
}

void Generations::shut_down_early(Generation& generation) noexcept {
    generation.shut_down();
    run_due_shutdowns();
}

// Returns a generation whose shutdown hook can run now, or null. The hook must wait until every
// later generation that has an init hook has been shut down, since it might undo that init hook's
// work. A plugin that is linked into the program is exempt: its generations share statics, and
// Generation::shut_down() runs the hook only for the last.
Generations::Record* Generations::next_to_shut_down() noexcept {
    std::uint64_t latest = 0;
    for (const Record& each : mapped_)
        if (each.generation->is_set_up() && each.generation->has_hook(TN_HOOK_INIT))
            latest = std::max(latest, each.set_up_number);
    for (Record& each : mapped_)
        if (each.phase == Record::Phase::AwaitsShutdown &&
            (each.set_up_number >= latest || each.generation->image().origin.linked))
            return &each;
    return nullptr;
}

// Runs each shutdown hook that next_to_shut_down() allows, and then closes the libraries of the
// generations that have been shut down. If another thread is running an init or shutdown hook, this
// leaves the hooks to that thread, which calls this function when it is done. Nothing throws here,
// because the Turn does not wait.
void Generations::run_due_shutdowns() noexcept { // NOLINT(*-exception-escape)
    for (;;) {
        if (const Lock lock(mutex_); !next_to_shut_down()) break;
        const Turn turn(setting_up_, Clock::time_point());
        if (!turn) break;
        const Lock lock(mutex_);
        Record* const due = next_to_shut_down();
        if (!due) break;
        {
            const Unlock unlock(mutex_);
            due->generation->shut_down();
        }
        due->phase = Record::Phase::ShutDown;
    }
    close_libraries();
}

// Closes the libraries of the generations that have been shut down. Does nothing on a thread whose
// reload has gates closed, since that thread must not wait for the dynamic linker. The reload calls
// this function again as it ends, through finish() or describe_retired().
void Generations::close_libraries() noexcept {
    while (!is_closing_thread()) {
        SharedPtr<Generation> next;
        {
            const Lock lock(mutex_);
            const auto found = std::ranges::find(mapped_, Record::Phase::ShutDown, &Record::phase);
            if (found == mapped_.end()) return;
            found->phase = Record::Phase::Closing;
            next = found->generation;
        }
        next->close_library();
        check_unmapped(*next);
    }
}

// Shuts down and unmaps a generation that nothing can reach any more or, on a later call, checks
// again whether it is unmapped. The caller's reference to `closed` keeps the runtime alive, and so
// this object too.
void Generations::finish(Generation& closed) noexcept {
    const bool has_hook_to_run = closed.is_set_up() && closed.has_hook(TN_HOOK_SHUTDOWN);
    if (!has_hook_to_run) closed.shut_down();
    bool is_recheck = false;
    {
        const Lock lock(mutex_);
        Record* const record = find(closed);
        is_recheck = !record || record->phase != Record::Phase::Open;
        if (!is_recheck)
            record->phase =
                has_hook_to_run ? Record::Phase::AwaitsShutdown : Record::Phase::ShutDown;
    }
    if (is_recheck) return check_unmapped(closed);
    run_due_shutdowns();
}

// If the generation was replaced rather than rejected, objects may stay on its code. So the threads
// that objects have started are then not asked to stop.
void Generations::retire(Generation& generation, Reason reason) noexcept {
    const bool is_rejected = reason == Reason::Rejected;
    core::ask_threads_to_stop(generation, is_rejected ? Owner::StopRequest::AllThreads
                                                      : Owner::StopRequest::ThreadsWithoutHome);
    generation.stop();
    generation.runtime()->get<KeptObjects>().release_for(generation.plugin(),
                                                         is_rejected ? &generation : nullptr);
    generation.withdraw();
    Owner::collect();
}

void Generations::ask_threads_to_stop() noexcept {
    const Lock lock(mutex_);
    for (const Record& each : mapped_)
        core::ask_threads_to_stop(*each.generation, Owner::StopRequest::AllThreads);
}

// Forgets the generation if the dynamic linker has unmapped it, and otherwise marks it as stuck.
// Erasing its record cannot destroy this object, since the caller has a reference to `closed`.
void Generations::check_unmapped(Generation& closed) noexcept {
    const bool stuck = closed.is_mapped();
    const Lock lock(mutex_);
    const auto record = std::ranges::find_if(
        mapped_, [&](const Record& each) { return each.generation.get() == &closed; });
    if (record == mapped_.end()) return;
    const bool is_noted = guard(nullptr, [&] { note_stuck(closed, stuck); }) == TN_OK;
    if (closed.is_kept() && is_noted) {
        ++kept_count_;
        latest_kept_ = &closed;
    }
    if (stuck && !(closed.is_kept() && is_noted))
        record->stuck = true;
    else
        mapped_.erase(record);
    changed_.notify_all();
}

std::list<Generations::Record> Generations::snapshot() {
    const Lock lock(mutex_);
    return mapped_;
}

std::vector<SharedPtr<Generation>> Generations::mapped() {
    std::vector<SharedPtr<Generation>> all;
    for (const Record& record : snapshot()) all.push_back(record.generation);
    return all;
}

// A child process releases the host's objects at times of its own, and a worker thread pins the
// generation while it handles that. If its pin is the last, that worker also ends the process.
void Generations::wait_for_process_to_end(const Generation& retired) noexcept {
    if (!retired.child() || !retired.is_withdrawn() || is_closing_thread() ||
        retired.is_running_on_this_thread())
        return;
    const Clock::time_point deadline = Clock::now() + longest_wait_for_process;
    retired.child()->wait_for_housekeeping(deadline);
    Owner::collect();
    if (!retired.is_closed()) return;
    const Lock lock(mutex_);
    for (const Record* record = find(retired); record && !record->stuck; record = find(retired))
        if (!changed_.wait(mutex_, deadline)) return;
}

void Generations::describe_retired(tn_report& report) {
    retry_stuck();
    close_libraries();
    const std::list<Record> records = snapshot();
    std::size_t closed = 0;
    const Generation* latest = nullptr;
    {
        const Lock lock(mutex_);
        closed = kept_count_;
        latest = latest_kept_;
    }
    for (const Record& record : records) {
        const SharedPtr<Generation>& generation = record.generation;
        if (!generation->is_withdrawn()) continue;
        const std::string& version = generation->image().manifest.version;
        if (record.stuck)
            ++closed, latest = generation.get();
        else if (record.phase == Record::Phase::AwaitsShutdown)
            report.add(version, {{TN_HOLDER_SHUTDOWN, "shutdown hook", 1}});
        else
            report.add(version, generation->holders());
    }
    if (latest)
        report.add(latest->image().manifest.version,
                   {{TN_HOLDER_LINKER, latest->obstacle_to_unmapping(), closed}});
}

bool Generations::wait_until_none(Clock::time_point deadline) {
    // Nothing announces when the dynamic linker becomes able to unmap a closed library, so poll.
    constexpr std::chrono::milliseconds poll(20);
    for (;;) {
        retry_stuck();
        const Lock lock(mutex_);
        if (!mapped_.empty()) changed_.wait(mutex_, std::min(deadline, Clock::now() + poll));
        if (mapped_.empty()) return kept_count_ == 0;
        if (Clock::now() >= deadline) return false;
    }
}

} // namespace tenon::core
