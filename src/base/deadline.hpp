// Converts the C API's timeouts in nanoseconds to durations and deadlines of the monotonic clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>

namespace tenon::core {

using Clock = std::chrono::steady_clock;

inline constexpr Clock::time_point never = Clock::time_point::max();

// Converts a timeout to a duration. A negative timeout becomes zero, and a huge timeout is capped
// so that adding it to the current time cannot overflow.
inline Clock::duration duration_of(std::int64_t nanoseconds) noexcept {
    return std::chrono::nanoseconds(std::clamp<std::int64_t>(nanoseconds, 0, INT64_MAX / 4));
}

inline Clock::time_point deadline_after(std::int64_t nanoseconds) noexcept {
    return Clock::now() + duration_of(nanoseconds);
}

inline timespec to_timespec(Clock::time_point time) noexcept {
    const std::int64_t nanoseconds = std::chrono::nanoseconds(time.time_since_epoch()).count();
    return {nanoseconds / 1000000000, nanoseconds % 1000000000};
}

} // namespace tenon::core
