// The library's own threads, and what the system says of them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

#include <tenon/detail/compiler.h>

namespace tenon::core::scheduler {

// What the process's affinity mask and its control groups' quotas allow. At least one.
std::size_t usable_cores();

// A detached thread that may run wherever the process may, and takes no asynchronous signals.
void start_thread(const char* name, std::function<void()> body);

// True in a child of a process that had called start_thread(): it has none of those threads, and
// they may have left any lock held.
extern TN_HIDDEN constinit std::atomic<bool> lost_threads;
inline bool has_lost_threads() noexcept { return lost_threads.load(std::memory_order_relaxed); }

int thread_id() noexcept;

// Whether the thread is waiting for something other than a processor.
bool is_asleep(int thread) noexcept;

// Changes every few milliseconds, and is far cheaper to read than the time.
std::uint32_t tick() noexcept;

// Compilers emit a prefetch for reading unless the whole build may assume this instruction.
inline void prefetch_for_writing(const void* address) noexcept {
#ifdef __x86_64__
    asm("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

// For the body of a loop that waits for another processor.
inline void relax() noexcept {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

} // namespace tenon::core::scheduler
