#include "base/platform/spin_lock.hpp"

#include <thread>

#include "base/platform/scheduler.hpp"

namespace tenon::core {

// Waits for the lock by spinning, then yielding, then sleeping. The lock's holder may have been
// preempted, and if its priority is lower than this thread's, only sleeping lets it run.
void SpinLock::contend() noexcept {
    constexpr unsigned spins = 64;
    constexpr unsigned yields = 4096;
    for (unsigned tries = 0;; ++tries) {
        if (tries < spins)
            scheduler::relax();
        else if (tries < spins + yields)
            std::this_thread::yield();
        else
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        if (!locked_.load(std::memory_order_relaxed) &&
            !locked_.exchange(true, std::memory_order_acquire))
            return;
    }
}

} // namespace tenon::core
