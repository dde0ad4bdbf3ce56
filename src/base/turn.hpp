// Taking turns at work that runs users' code, which may ask for any other turn.
#pragma once

#include "base/deadline.hpp"

namespace tenon::core {

struct TurnTaker;

class Turnstile {
    friend class Turn;

    const TurnTaker* holder_ = nullptr;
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

// Closed gates make threads wait too. These tell that this thread has closed them, or is held back
// by them, in the closing with that number; zero ends either. A turn that the closer could get only
// from a thread that it holds back then fails, with an error.
void note_closing(std::uint64_t number) noexcept;
void note_held_back(std::uint64_t number) noexcept;

} // namespace tenon::core
