// Starts the library's own threads, and asks the operating system about threads and processors.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

#include <tenon/detail/compiler.h>

namespace tenon::core::scheduler {

// Returns how many cores the process's affinity mask and its control groups' quotas allow. The
// result is at least one.
std::size_t usable_cores();

// Returns the smallest CPU quota, in cores, of the listed control groups and their ancestors, or
// SIZE_MAX if none has a quota. The list has the format of /proc/self/cgroup.
std::size_t cores_by_quota(const char* list_of_groups, const char* mounts);

// Starts a detached thread, which has the process's affinity and blocks asynchronous signals.
void start_thread(const char* name, std::function<void()> body);

// This flag is true in a forked child of a process that had called start_thread(). The child has
// none of those threads, and they may have left any lock held.
extern TN_HIDDEN constinit std::atomic<bool> lost_threads;
inline bool has_lost_threads() noexcept { return lost_threads.load(std::memory_order_relaxed); }

int thread_id() noexcept;

// Returns true if the process has never had another thread.
bool is_only_thread() noexcept;

// Returns the number that /proc has for the calling thread. It differs from thread_id() if the
// process is in another PID namespace than the one that mounted /proc.
int thread_id_in_proc() noexcept;

// outermost_calls() returns code addresses from the outermost functions on the calling thread's
// stack, in no particular order. They show which binary's code the thread was started to run.
using OutermostCalls = std::array<std::uintptr_t, 8>;
OutermostCalls outermost_calls() noexcept;

// Returns true if the thread, given by its number in /proc, is waiting for something other than a
// processor.
bool is_asleep(int thread) noexcept;

// Returns pthread_self(), which is the address of the C library's descriptor of the calling thread.
std::uintptr_t thread_handle() noexcept;

// Returns the address of the futex that a thread is waiting on. `thread` is the thread's number in
// /proc. Returns zero if the thread is not waiting on a futex, or if the system does not tell.
std::uintptr_t address_awaited_by(int thread) noexcept;

// Returns true if `address` lies in the C library's descriptor of the thread whose thread_handle()
// is `handle`. pthread_join() waits on a futex in that descriptor, so this shows whether a waiting
// thread is joining that thread.
inline bool is_within_thread(std::uintptr_t address, std::uintptr_t handle) noexcept {
    // The first 1600 bytes of glibc's thread descriptor include the futex that a join waits on.
    return address - handle < 1600;
}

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
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

} // namespace tenon::core::scheduler
