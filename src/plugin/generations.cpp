#include "plugin/generations.hpp"

#include "object/code/own_thread.hpp"
#include "object/types/runtime.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

// Those of every runtime, so that one that has gone does not keep its descriptors for ever.
struct StuckGenerations {
    std::mutex mutex;
    std::vector<SharedPtr<Generation>> all;
    std::vector<SharedPtr<Generation>> kept; // Not worth another try.
};

void retry_stuck() {
    StuckGenerations& stuck = immortal<StuckGenerations>();
    std::unique_lock lock(stuck.mutex);
    const std::vector<SharedPtr<Generation>> all = stuck.all;
    lock.unlock();
    for (const SharedPtr<Generation>& each : all) each->recheck();
}

void note_stuck(Generation& generation, bool is_stuck) {
    StuckGenerations& stuck = immortal<StuckGenerations>();
    const std::lock_guard lock(stuck.mutex);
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
        const std::lock_guard lock(mutex_);
        mapped_.push_back({generation});
    }
    try {
        generation->open();
    } catch (...) {
        retire(*generation, Verdict::Rejected);
        throw;
    }
    return generation;
}

// A thread of an object that stays on this code goes on with it.
void Generations::retire(Generation& generation, Verdict verdict) noexcept {
    const bool is_rejected = verdict == Verdict::Rejected;
    core::ask_threads_to_stop(generation, is_rejected ? Whose::Anyones : Whose::NoObjects);
    generation.stop();
    generation.runtime()->release_kept(generation.image().manifest.name,
                                       is_rejected ? &generation : nullptr);
    generation.withdraw();
    Owner::collect();
}

void Generations::ask_threads_to_stop() noexcept {
    const std::lock_guard lock(mutex_);
    for (const Record& each : mapped_) core::ask_threads_to_stop(*each.generation, Whose::Anyones);
}

// The caller's reference to `closed` keeps the runtime alive, and this with it.
void Generations::check_unmapped(Generation& closed) noexcept {
    const bool stuck = closed.is_mapped();
    const std::lock_guard lock(mutex_);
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
    const std::lock_guard lock(mutex_);
    return mapped_;
}

void Generations::check_parents(const Definitions& incoming) {
    for (const Record& record : snapshot()) core::check_parents(*record.generation, incoming);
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
        std::unique_lock lock(mutex_);
        if (changed_.wait_until(lock, std::min(deadline, Clock::now() + poll),
                                [&] { return mapped_.empty(); }))
            return true;
        if (Clock::now() >= deadline) return false;
    }
}

} // namespace tenon::core
