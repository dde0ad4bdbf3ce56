// An asymmetric pair of memory fences. Suppose that one thread stores, calls light_barrier() and
// loads, while another stores, calls heavy_barrier() and loads. Then at least one of them sees the
// other's store. The light fence costs almost nothing.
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
