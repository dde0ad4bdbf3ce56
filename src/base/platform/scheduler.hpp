// Starts the library's own threads, and asks the operating system about threads and processors.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

#include <tenon/detail/compiler.h>

namespace tenon::core::scheduler {

// Returns how many cores the process's affinity mask and its control groups' quotas allow. The
// result is at least one.
std::size_t usable_cores();

// Starts a detached thread, which has the process's affinity and blocks asynchronous signals.
void start_thread(const char* name, std::function<void()> body);

// This flag is true in a forked child of a process that had called start_thread(). The child has
// none of those threads, and they may have left any lock held.
extern TN_HIDDEN constinit std::atomic<bool> lost_threads;
inline bool has_lost_threads() noexcept { return lost_threads.load(std::memory_order_relaxed); }

int thread_id() noexcept;

// Returns true if the thread is waiting for something other than a processor.
bool is_asleep(int thread) noexcept;

// Returns a value that changes every few milliseconds and is far cheaper to read than the time.
std::uint32_t tick() noexcept;

// Prefetches a cache line for writing. On x86-64 this needs assembly, because compilers emit a
// prefetch for reading unless the whole build may assume that PREFETCHW exists.
inline void prefetch_for_writing(const void* address) noexcept {
#ifdef __x86_64__
    asm("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

// Tells the processor that the thread is spinning. Call this in the body of a busy-wait loop.
inline void relax() noexcept {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

} // namespace tenon::core::scheduler
