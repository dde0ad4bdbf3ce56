// Tells the threads that are draining queues to check whether they must stop, as when a queue has
// been suspended. They watch one global counter instead of reading each queue's state before every
// task, because submitting threads keep writing to the cache lines that hold that state.
#pragma once

#include <atomic>
#include <cstdint>

#include <tenon/detail/compiler.h>

namespace tenon::core {

struct alignas(64) InterruptCounter {
    std::atomic<std::uint64_t> count;
};

// A thread that runs queues compares this counter with its last value before each work item.
TN_HIDDEN inline constinit InterruptCounter runner_interrupts{};

// Call this after suspending a queue, changing a target or halting the pool.
inline void interrupt_runners() noexcept { ++runner_interrupts.count; }

} // namespace tenon::core
