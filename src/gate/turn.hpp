// Mutual exclusion that detects deadlock. It serialises work that runs users' code, such as
// building a class or loading a plugin, because that code may ask for any other such work.
#pragma once

#include <optional>

#include <tenon/detail/compiler.h>

#include "base/deadline.hpp"
#include "base/mutex.hpp"

namespace tenon::core {

// Guards every turnstile, and what each thread is waiting for.
extern TN_HIDDEN constinit Mutex turns_mutex;

// The thing that threads take turns at. Only one Turn holds it at a time.
class Turnstile {
public:
    // Says what one thread is waiting for, so that a chain of waits can be followed.
    struct Waiter {
        const Turnstile* awaited TENON_GUARDED_BY(turns_mutex) = nullptr;
        // The number of the closing at whose gates the thread sleeps, or zero; see HeldBackScope.
        std::uint64_t held_back_by TENON_GUARDED_BY(turns_mutex) = 0;
    };

private:
    friend class Turn;

    // Returns null if nobody holds the turnstile, or if its holder was lost in a fork.
    const Waiter* holder() const noexcept TENON_REQUIRES(turns_mutex);

    const Waiter* holder_ TENON_GUARDED_BY(turns_mutex) = nullptr;
    std::uint32_t fork_depth_ TENON_GUARDED_BY(turns_mutex) = 0;
};

// Waits for a turnstile, and holds it until the end of the scope. The turn converts to false if the
// deadline has passed, or if the wait would never end: this thread already holds the turnstile, or
// its holder waits, however indirectly, for a turnstile that this thread holds.
class Turn {
public:
    // Throws if this thread is a reload that has closed its gates, and the turnstile's holder is
    // waiting for them to reopen.
    explicit Turn(Turnstile& turnstile, Clock::time_point deadline = never);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    explicit operator bool() const noexcept { return held_ != nullptr; }
    bool would_deadlock() const noexcept { return would_deadlock_; }

private:
    std::optional<forks::Delay> delay_;
    Turnstile* held_ = nullptr;
    bool would_deadlock_ = false;
};

// Returns the record that stands for the calling thread when it takes turns.
Turnstile::Waiter& this_waiter() noexcept;

// For the length of a scope, the calling thread counts as the thread `other` when it takes a Turn.
// Use it while `other` is blocked waiting for this thread, so that deadlocks are still detected.
class ActingFor {
public:
    explicit ActingFor(Turnstile::Waiter& other) noexcept;
    ActingFor(const ActingFor&) = delete;
    ActingFor& operator=(const ActingFor&) = delete;
    ~ActingFor();

private:
    Turnstile::Waiter* outer_;
};

// Records, for the length of a scope, that the calling thread waits at gates that a reload has
// closed. The reloading thread then fails instead of waiting for a turn that this thread has.
class HeldBackScope {
public:
    explicit HeldBackScope(std::uint64_t closing) noexcept;
    HeldBackScope(const HeldBackScope&) = delete;
    HeldBackScope& operator=(const HeldBackScope&) = delete;
    ~HeldBackScope();
};

} // namespace tenon::core
