#include "base/turn.hpp"

#include <condition_variable>
#include <mutex>

#include "base/counted.hpp"
#include "base/failure.hpp"

namespace tenon::core {

struct TurnTaker {
    const Turnstile* awaited = nullptr;
    std::uint64_t closing = 0;
    std::uint64_t held_back_by = 0;
};

namespace {

struct Turns {
    std::mutex mutex;
    std::condition_variable ended;
};

constinit thread_local TurnTaker this_taker;

} // namespace

Turn::Turn(Turnstile& turnstile, Clock::time_point deadline) {

    Turns& turns = immortal<Turns>();
    std::unique_lock lock(turns.mutex);
    while (turnstile.holder_) {
        bool is_held_back = false;
        for (const Turnstile* at = &turnstile; at && at->holder_; at = at->holder_->awaited) {
            would_deadlock_ = at->holder_ == &this_taker;
            if (would_deadlock_) return;
            is_held_back |=
                this_taker.closing != 0 && at->holder_->held_back_by == this_taker.closing;
        }
        if (Clock::now() >= deadline) return;
        if (is_held_back)
            fail(TN_WRONG_STATE, "another thread is building or loading something that this needs, "
                                 "and is itself waiting for the reload; try again");
        this_taker.awaited = &turnstile;
        turns.ended.wait_until(lock, deadline);
        this_taker.awaited = nullptr;
    }
    turnstile.holder_ = &this_taker;
    held_ = &turnstile;
}

Turn::~Turn() {
    if (!held_) return;
    Turns& turns = immortal<Turns>();
    const std::lock_guard lock(turns.mutex);
    held_->holder_ = nullptr;
    turns.ended.notify_all();
}

void note_closing(std::uint64_t number) noexcept { this_taker.closing = number; }

void note_held_back(std::uint64_t number) noexcept {
    Turns& turns = immortal<Turns>();
    const std::lock_guard lock(turns.mutex);
    this_taker.held_back_by = number;
    if (number != 0) turns.ended.notify_all();
}

} // namespace tenon::core
