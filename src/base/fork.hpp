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
// two seconds at most, unless that is extended.
class Delay {
public:
    Delay() noexcept;
    Delay(const Delay&) = delete;
    Delay& operator=(const Delay&) = delete;
    ~Delay();
};

// Lets a fork wait until this time for a Delay to end. The reload that has closed gates calls it
// with each hook's deadline, and with the clock's epoch when they reopen.
void extend_delay(Clock::time_point until) noexcept;

// Sets the calling thread's delays aside, while it only waits for other threads.
class Allowed {
public:
    Allowed() noexcept;
    Allowed(const Allowed&) = delete;
    Allowed& operator=(const Allowed&) = delete;
    ~Allowed();

private:
    std::uint32_t delays_;
};

// Returns the number of forks that lie between the first process and this one. If it has changed
// since something was recorded, the thread that it concerned may be gone.
std::uint32_t depth() noexcept;

// Has `repair` run in every child. Returns a value only so that it can initialise a global.
bool in_child(void (*repair)()) noexcept;

} // namespace tenon::core::forks
