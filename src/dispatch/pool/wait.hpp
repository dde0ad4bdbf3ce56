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
// A thread that waits for its turn on a queue passes no deadline, and passes as `line` a counter
// that changes whenever that queue wakes a waiter. A worker is then replaced only once the counter
// stops changing.
bool wait_while(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                Clock::time_point deadline = never,
                const std::atomic<std::uint32_t>* line = nullptr) noexcept;

} // namespace tenon::core
