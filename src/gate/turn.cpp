#include "gate/turn.hpp"

#include <utility>

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "gate/thread.hpp"

namespace tenon::core {

constinit Mutex turns_mutex;

namespace {

// Threads that wait for a turnstile sleep on this condition. It is notified when a turn ends, and
// when a thread begins to wait at a closed gate.
struct WaitsChanged : Condition {};

constinit thread_local Turnstile::Waiter own_waiter;
constinit thread_local Turnstile::Waiter* borrowed_waiter = nullptr;

// After a fork, this points in the child to the Waiter of the thread that forked. Only that thread
// survives, so a turnstile that any other thread held counts as free.
constinit const Turnstile::Waiter* surviving_waiter = nullptr;
[[maybe_unused]] const bool notes_survivor =
    forks::in_child([] { surviving_waiter = &this_waiter(); });

} // namespace

Turnstile::Waiter& this_waiter() noexcept {
    return borrowed_waiter ? *borrowed_waiter : own_waiter;
}

ActingFor::ActingFor(Turnstile::Waiter& other) noexcept
    : outer_(std::exchange(borrowed_waiter, &other)) {}

ActingFor::~ActingFor() { borrowed_waiter = outer_; }

const Turnstile::Waiter* Turnstile::holder() const noexcept {
    return fork_depth_ == forks::depth() || holder_ == surviving_waiter ? holder_ : nullptr;
}

Turn::Turn(Turnstile& turnstile, Clock::time_point deadline) {
    Turnstile::Waiter& self = this_waiter();
    for (;;) {
        delay_.emplace();
        const Lock lock(turns_mutex);
        if (!turnstile.holder()) {
            turnstile.holder_ = &self;
            turnstile.fork_depth_ = forks::depth();
            held_ = &turnstile;
            return;
        }
        delay_.reset();
        bool waits_for_our_gates = false;
        for (const Turnstile* at = &turnstile; at && at->holder(); at = at->holder_->awaited) {
            would_deadlock_ = at->holder_ == &self;
            if (would_deadlock_) return;
            waits_for_our_gates |=
                this_thread_closing != 0 && at->holder_->held_back_by == this_thread_closing;
        }
        if (Clock::now() >= deadline) return;
        if (waits_for_our_gates)
            fail(TN_WRONG_STATE, "another thread is building or loading something that this needs, "
                                 "and is itself waiting for the reload; try again");
        self.awaited = &turnstile;
        immortal<WaitsChanged>().wait(turns_mutex, deadline);
        self.awaited = nullptr;
    }
}

Turn::~Turn() {
    if (!held_) return;
    const Lock lock(turns_mutex);
    held_->holder_ = nullptr;
    immortal<WaitsChanged>().notify_all();
}

HeldBackScope::HeldBackScope(std::uint64_t closing) noexcept {
    const Lock lock(turns_mutex);
    this_waiter().held_back_by = closing;
    immortal<WaitsChanged>().notify_all();
}

HeldBackScope::~HeldBackScope() {
    const Lock lock(turns_mutex);
    this_waiter().held_back_by = 0;
}

} // namespace tenon::core
