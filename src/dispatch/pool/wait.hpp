// Blocks a thread until another thread changes a word, without starving the pool of workers.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/deadline.hpp"

namespace tenon::core {

// Waits while `word` equals `value`, and returns false if the deadline passes first. The other
// thread must change the word and then wake its futex. If a worker waits here for more than 0.1 ms,
// the pool lets another worker take its place.
//
// To wait for a place on a queue, as sync() does, pass no deadline, and pass as `queue_progress` a
// counter that changes whenever the queue wakes a waiter. While it keeps changing, the worker is
// not replaced, because its replacement would probably wait for the same queue.
bool wait_while(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                Clock::time_point deadline = never,
                const std::atomic<std::uint32_t>* queue_progress = nullptr) noexcept;

} // namespace tenon::core
