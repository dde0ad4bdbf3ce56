#include "gate/turn.hpp"

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "gate/thread.hpp"

namespace tenon::core {

constinit Mutex turns_mutex;

namespace {

// It is notified when a turn ends, and when a thread begins to wait at a closed gate.
struct WaitsChanged : Condition {};

constinit thread_local Turnstile::Waiter this_waiter;

} // namespace

Turn::Turn(Turnstile& turnstile, Clock::time_point deadline) {
    const Lock lock(turns_mutex);
    while (turnstile.holder_) {
        bool waits_for_our_gates = false;
        for (const Turnstile* at = &turnstile; at && at->holder_; at = at->holder_->awaited) {
            would_deadlock_ = at->holder_ == &this_waiter;
            if (would_deadlock_) return;
            waits_for_our_gates |=
                this_thread_closing != 0 && at->holder_->held_back_by == this_thread_closing;
        }
        if (Clock::now() >= deadline) return;
        if (waits_for_our_gates)
            fail(TN_WRONG_STATE, "another thread is building or loading something that this needs, "
                                 "and is itself waiting for the reload; try again");
        this_waiter.awaited = &turnstile;
        immortal<WaitsChanged>().wait(turns_mutex, deadline);
        this_waiter.awaited = nullptr;
    }
    turnstile.holder_ = &this_waiter;
    held_ = &turnstile;
}

Turn::~Turn() {
    if (!held_) return;
    const Lock lock(turns_mutex);
    held_->holder_ = nullptr;
    immortal<WaitsChanged>().notify_all();
}

HeldBackScope::HeldBackScope(std::uint64_t closing) noexcept {
    const Lock lock(turns_mutex);
    this_waiter.held_back_by = closing;
    immortal<WaitsChanged>().notify_all();
}

HeldBackScope::~HeldBackScope() {
    const Lock lock(turns_mutex);
    this_waiter.held_back_by = 0;
}

} // namespace tenon::core
