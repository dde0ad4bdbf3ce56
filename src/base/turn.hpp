// Taking turns at work that runs users' code, which may ask for any other turn.
#pragma once

namespace tenon::core {

class Turnstile {
    friend class Turn;
    struct Waiter;

    const Waiter* holder_ = nullptr;
};

// Waits for the turnstile, unless that would never end: because this thread holds it, or its holder
// waits, however indirectly, for one that this thread holds. The turn is then false.
class Turn {
public:
    explicit Turn(Turnstile& turnstile);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    explicit operator bool() const noexcept { return held_ != nullptr; }

private:
    Turnstile* held_ = nullptr;
};

} // namespace tenon::core
