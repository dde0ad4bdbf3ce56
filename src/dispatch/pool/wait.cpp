#include "dispatch/pool/wait.hpp"

#include "base/platform/futex.hpp"
#include "dispatch/pool/thread_pool.hpp"

namespace tenon::core {

bool wait_while(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                Clock::time_point deadline) noexcept {
    const auto wait_until = [&](Clock::time_point until) {
        while (word.load(std::memory_order_acquire) == value)
            if (!futex::wait(&word, value, until))
                return word.load(std::memory_order_acquire) != value;
        return true;
    };
    const Clock::time_point soon = Clock::now() + std::chrono::microseconds(100);
    if (wait_until(std::min(soon, deadline))) return true;
    if (deadline <= soon) return false;
    const thread_pool::Blocked blocked;
    return wait_until(deadline);
}

} // namespace tenon::core
