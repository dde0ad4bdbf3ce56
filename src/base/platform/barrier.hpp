// An asymmetric pair of fences. Between a store and a load on each of two threads, they ensure that
// at least one thread sees the other's store, at almost no cost on the light side.
#pragma once

#include <atomic>

#include <tenon/detail/compiler.h>

namespace tenon::core {

// False where membarrier is missing, and under ThreadSanitizer. Both sides then use a full fence.
extern TN_HIDDEN const bool have_membarrier;

inline void light_barrier() noexcept {
    if (have_membarrier) [[likely]]
        std::atomic_signal_fence(std::memory_order_seq_cst);
    else
        std::atomic_thread_fence(std::memory_order_seq_cst);
}

void heavy_barrier() noexcept;

} // namespace tenon::core
