// Taking turns at work that runs users' code, which may ask for any other turn.
#pragma once

#include "base/deadline.hpp"

namespace tenon::core {

class Turnstile {
    friend class Turn;
    struct Waiter;

    const Waiter* holder_ = nullptr;
};

// Waits for the turnstile, unless that would never end: because this thread holds it, or its holder
// waits, however indirectly, for one that this thread holds. The turn is then false, as it is
// once the deadline has passed.
class Turn {
public:
    explicit Turn(Turnstile& turnstile, Clock::time_point deadline = never);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    explicit operator bool() const noexcept { return held_ != nullptr; }
    bool would_deadlock() const noexcept { return would_deadlock_; }

private:
    Turnstile* held_ = nullptr;
    bool would_deadlock_ = false;
};

} // namespace tenon::core
