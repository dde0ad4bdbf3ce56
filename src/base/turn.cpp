#include "base/turn.hpp"

#include <condition_variable>
#include <mutex>

#include "base/counted.hpp"

namespace tenon::core {

struct Turnstile::Waiter {
    const Turnstile* awaited = nullptr;
};

namespace {

struct Turns {
    std::mutex mutex;
    std::condition_variable ended;
};

} // namespace

Turn::Turn(Turnstile& turnstile, Clock::time_point deadline) {
    static constinit thread_local Turnstile::Waiter me;
    Turns& turns = immortal<Turns>();
    std::unique_lock lock(turns.mutex);
    while (turnstile.holder_) {
        for (const Turnstile* at = &turnstile; at && at->holder_; at = at->holder_->awaited) {
            would_deadlock_ = at->holder_ == &me;
            if (would_deadlock_) return;
        }
        if (Clock::now() >= deadline) return;
        me.awaited = &turnstile;
        turns.ended.wait_until(lock, deadline);
        me.awaited = nullptr;
    }
    turnstile.holder_ = &me;
    held_ = &turnstile;
}

Turn::~Turn() {
    if (!held_) return;
    Turns& turns = immortal<Turns>();
    const std::lock_guard lock(turns.mutex);
    held_->holder_ = nullptr;
    turns.ended.notify_all();
}

} // namespace tenon::core
