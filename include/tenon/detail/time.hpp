// Converts std::chrono durations to the nanoseconds that the C API takes.
#pragma once

#include <cstdint>

// Every plugin compiles this, and most of <chrono> is calendars and formatting, which take long.
// libstdc++ has the durations and clocks in a header of their own.
#if defined(__GLIBCXX__) && __has_include(<bits/chrono.h>)
#include <bits/chrono.h>
#else
#include <chrono>
#endif

namespace tenon::detail {

// A parameter type that accepts any duration. It rounds up to nanoseconds, treats a negative
// duration as zero, and saturates, so that max() means for ever.
struct Time {
    template <class Count, class Unit>
    constexpr Time(std::chrono::duration<Count, Unit> time) noexcept {
        const double exact = std::chrono::duration<double, std::nano>(time).count();
        if (exact >= 0x1p63) {
            nanoseconds = INT64_MAX;
        } else if (exact > 0) {
            nanoseconds = static_cast<std::int64_t>(exact);
            nanoseconds += static_cast<double>(nanoseconds) < exact ? 1 : 0;
        }
    }

    std::int64_t nanoseconds = 0;
};

} // namespace tenon::detail
