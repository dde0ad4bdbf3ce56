// Waits for a call of another thread by polling, so that ending a call, which must be cheap, never
// has to wake anyone.
#pragma once

#include <functional>
#include <thread>

#include "base/deadline.hpp"

namespace tenon::core {

// Waits until `done()` is true, and returns false if the time runs out first.
inline bool poll_until(Clock::time_point until, const std::function<bool()>& done) {
    using namespace std::chrono_literals;
    for (const Clock::time_point start = Clock::now(); !done();) {
        const Clock::time_point now = Clock::now();
        if (now >= until) return false;
        if (now - start > 20us)
            std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 8, 1ms));
    }
    return true;
}

} // namespace tenon::core
