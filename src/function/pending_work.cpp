#include "function/pending_work.hpp"

namespace tenon::core {

PendingWork PendingWork::of(const tn_object* function) noexcept {
    const OwnedValue home = function ? hold_home(*function) : OwnedValue();
    return PendingWork(home.handle() ? Function::of(*function).home : Home());
}

void PendingWork::begin() const noexcept {
    tn_object_retain(home_.object);
    Arena::of(*home_.object).pending_work.fetch_add(1, std::memory_order_relaxed);
}

void PendingWork::end() const noexcept {
    Arena::of(*home_.object).finished_work.fetch_add(1, std::memory_order_relaxed);
    Arena::of(*home_.object).pending_work.fetch_sub(1, std::memory_order_release);
    tn_object_release(home_.object);
}

// Finds the innermost running call into any plugin, and returns whether that call is a stray task
// or a stray function, or true if there is no such call. Frames that the host owns, which include
// those of sync(), are skipped.
bool makes_strays(const Owner& owner) noexcept {
    if (owner.is_host()) return false;
    const tn_frame* frame = innermost_frame();
    const auto is_plugins = [](const tn_frame& each) {
        return !Owner::of(Arena::of(each.gate)).is_host();
    };
    if (frame && !is_plugins(*frame)) frame = search_frames(is_plugins);
    if (!frame) return true;
    const Arena& arena = Arena::of(frame->gate);
    if (arena.kind == Arena::Kind::Tasks) return WorkScope::is_stray();
    return arena.kind == Arena::Kind::Functions && frame->object &&
           Function::of(*frame->object).is_stray;
}

const tn_object* object_worked_for() noexcept {
    if (const WorkScope* const work = WorkScope::innermost()) return work->object;
    if (const tn_object* const home = this_thread ? this_thread->home.load() : nullptr) return home;
    const HomeScope* const delegated = HomeScope::outermost();
    const bool serves_caller = delegated && delegated->purpose == HomeScope::Purpose::Delegated;
    return serves_caller ? delegated->home.object : nullptr;
}

} // namespace tenon::core
