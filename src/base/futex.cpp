#include "base/futex.hpp"

#include <cerrno>
#include <climits>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenon::core::futex {

// Unlike FUTEX_WAIT, FUTEX_WAIT_BITSET takes an absolute time of the monotonic clock.
bool wait(const void* word, std::uint32_t expected, Clock::time_point deadline) noexcept {
    const timespec until = to_timespec(deadline);
    return syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                   deadline == never ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
}

void wake_one(const void* word) noexcept { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1); }

void wake_all(const void* word) noexcept { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX); }

} // namespace tenon::core::futex
