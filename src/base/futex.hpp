// Lets a thread sleep until another thread changes a word of memory.
#pragma once

#include <cstdint>

#include "base/deadline.hpp"

namespace tenon::core::futex {

// Sleeps if the aligned 32-bit integer at `word` equals `expected`. May wake for no reason. Returns
// false if the deadline has passed.
bool wait(const void* word, std::uint32_t expected, Clock::time_point deadline) noexcept;

// These functions wake threads that sleep on `word`. The word may have been freed already: at worst
// an unrelated thread wakes for no reason.
void wake_one(const void* word) noexcept;
void wake_all(const void* word) noexcept;

} // namespace tenon::core::futex
