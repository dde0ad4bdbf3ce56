// An asymmetric pair of memory fences. Suppose that one thread stores, calls light_barrier() and
// loads, while another stores, calls heavy_barrier() and loads. Then at least one of them sees the
// other's store. The light fence costs almost nothing.
//
// This holds on any processor. membarrier(2) makes each running thread of the process pass a point
// at which its accesses match program order, and a thread that is not running is at such a point.
// If that point follows the light side's store, the heavy side sees the store. Otherwise it
// precedes the light side's load, which then sees the heavy side's store. The light fence orders
// nothing else, so data that a flag publishes still needs a release and an acquire.
#pragma once

#include <atomic>

#include <tenon/detail/compiler.h>

namespace tenon::core {

// This flag is false if the kernel lacks membarrier(2), and under ThreadSanitizer. light_barrier()
// and heavy_barrier() are then both ordinary full fences.
extern TN_HIDDEN const bool have_membarrier;

inline void light_barrier() noexcept {
    if (have_membarrier) [[likely]]
        std::atomic_signal_fence(std::memory_order_seq_cst);
    else
        std::atomic_thread_fence(std::memory_order_seq_cst);
}

void heavy_barrier() noexcept;

} // namespace tenon::core
