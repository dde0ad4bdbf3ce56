#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace tenon::core {

using Clock = std::chrono::steady_clock;

// Clamped, so that "for ever" does not overflow.
inline Clock::time_point deadline_after(std::int64_t nanoseconds) {
    constexpr std::int64_t longest = INT64_MAX / 2;
    return Clock::now() +
           std::chrono::nanoseconds(std::clamp<std::int64_t>(nanoseconds, 0, longest));
}

} // namespace tenon::core
