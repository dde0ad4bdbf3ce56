#include "plugin/generations.hpp"

#include <algorithm>

#include "function/managed_thread.hpp"
#include "object/kept.hpp"

namespace tenon::core {
namespace {

// Lists the generations that have been closed but are still mapped. The list is shared by all
// runtimes, so that the generations of a closed runtime are still rechecked and their files closed.
struct StuckGenerations {
    Mutex mutex;
    std::vector<SharedPtr<Generation>> all TENON_GUARDED_BY(mutex);

    // Tenon keeps these mapped on purpose, so they are not rechecked.
    std::vector<SharedPtr<Generation>> kept TENON_GUARDED_BY(mutex);
};

void retry_stuck() {
    StuckGenerations& stuck = immortal<StuckGenerations>();
    std::vector<SharedPtr<Generation>> all;
    {
        const Lock lock(stuck.mutex);
        all = stuck.all;
    }
    for (const SharedPtr<Generation>& each : all) each->recheck();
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
                                    [this](Generation& closed) { check_unmapped(closed); });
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

// An object may stay on replaced code, so the threads that objects have started are left running.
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

// Erasing the record cannot destroy this list: the caller has a reference to `closed`, which keeps
// the runtime and so its plugins alive.
void Generations::check_unmapped(Generation& closed) noexcept {
    const bool stuck = closed.is_mapped();
    const Lock lock(mutex_);
    const auto record = std::ranges::find_if(
        mapped_, [&](const Record& each) { return each.generation.get() == &closed; });
    if (record == mapped_.end()) return;
    guard(nullptr, [&] { note_stuck(closed, stuck); });
    if (stuck)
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

void Generations::describe_retired(tn_report& report) {
    retry_stuck();
    for (const auto& [generation, stuck] : snapshot()) {
        if (!generation->is_withdrawn()) continue;
        const std::string& version = generation->image().manifest.version;
        if (stuck)
            report.add(version, {{TN_HOLDER_LINKER, generation->obstacle_to_unmapping(), 1}});
        else
            report.add(version, generation->holders());
    }
}

bool Generations::wait_until_none(Clock::time_point deadline) {
    // Nothing announces that the linker's obstacle has gone, so a stuck library is polled.
    constexpr std::chrono::milliseconds poll(20);
    for (;;) {
        retry_stuck();
        const Lock lock(mutex_);
        if (!mapped_.empty()) changed_.wait(mutex_, std::min(deadline, Clock::now() + poll));
        if (mapped_.empty()) return true;
        if (Clock::now() >= deadline) return false;
    }
}

} // namespace tenon::core
