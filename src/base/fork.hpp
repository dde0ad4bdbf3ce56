// Makes fork() wait for a moment at which the child gets a usable copy of the library. The child
// has only the thread that forked, so whatever another thread had half done would stay half done.
#pragma once

#include <cstdint>

#include <tenon/detail/compiler.h>

#include "base/deadline.hpp"

namespace tenon::core::forks {

// Counts the locks that the calling thread holds.
extern TN_HIDDEN constinit thread_local std::uint32_t locks_held;

void announce_lock() noexcept;
void withdraw_lock() noexcept;

// Call these around the holding of any lock. No fork happens in between.
inline void before_locking() noexcept {
    if (locks_held++ == 0) announce_lock();
}
inline void after_unlocking() noexcept {
    if (--locks_held == 0) withdraw_lock();
}

// Makes a fork wait for work that holds no lock but must not be cut in two, such as loading a
// plugin. That work runs users' code, which might wait for the forking thread, so a fork waits for
// two seconds at most, unless extend_delay() allows longer.
class Delay {
public:
    Delay() noexcept;
    Delay(const Delay&) = delete;
    Delay& operator=(const Delay&) = delete;
    ~Delay();
};

// Lets fork() wait for Delay objects to end until `until`, even beyond its usual two seconds. A
// reload passes the deadline of each hook that it runs, and passes the clock's epoch afterwards to
// restore the usual limit.
void extend_delay(Clock::time_point until) noexcept;

// Suspends the calling thread's Delay objects for the length of a scope, so that they do not hold
// up a fork. Use this while the thread is only waiting for other threads.
class Allowed {
public:
    Allowed() noexcept;
    Allowed(const Allowed&) = delete;
    Allowed& operator=(const Allowed&) = delete;
    ~Allowed();

private:
    std::uint32_t delays_;
};

// Returns how many forks separate this process from the original one: 0 in the original, 1 in its
// child, and so on. Store the number beside data about a thread. If it differs later, the process
// is a forked child, in which that thread may not exist.
std::uint32_t depth() noexcept;

// Returns a number that every fork raises, in the parent as well as in the child. It does not
// change while the caller holds a lock.
std::uint64_t count() noexcept;

// Registers `repair` to run in the child after every fork. Returns a value only so that the call
// can initialise a global.
bool in_child(void (*repair)()) noexcept;

} // namespace tenon::core::forks
