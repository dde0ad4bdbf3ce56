#include "dispatch/pool/wait.hpp"

#include "base/futex.hpp"
#include "dispatch/pool/thread_pool.hpp"

namespace tenon::core {

bool wait_while(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                Clock::time_point deadline,
                const std::atomic<std::uint32_t>* queue_progress) noexcept {
    const auto wait_until = [&](Clock::time_point until) {
        while (word.load(std::memory_order_acquire) == value)
            if (!futex::wait(&word, value, until))
                return word.load(std::memory_order_acquire) != value;
        return true;
    };
    const Clock::time_point soon = Clock::now() + std::chrono::microseconds(100);
    if (wait_until(std::min(soon, deadline))) return true;
    if (deadline <= soon) return false;
    thread_pool::Blocked blocked(queue_progress != nullptr);
    while (queue_progress && blocked.patience.count() > 0) {
        const std::uint32_t moves = queue_progress->load(std::memory_order_relaxed);
        if (wait_until(Clock::now() + blocked.patience)) return true;
        if (queue_progress->load(std::memory_order_relaxed) == moves) blocked.replace();
    }
    return wait_until(deadline);
}

} // namespace tenon::core
