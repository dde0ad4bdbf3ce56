// Waiting for another thread.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/deadline.hpp"

namespace tenon::core {

// False if the deadline has passed. The other thread changes the word, and then wakes its futex. If
// the wait is a long one and this is a worker, the pool lets another take its place.
bool wait_while(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                Clock::time_point deadline = never) noexcept;

} // namespace tenon::core
