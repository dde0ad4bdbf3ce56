// Sleeping until a word of memory changes.
#pragma once

#include <cstdint>

#include "base/deadline.hpp"

namespace tenon::core::futex {

// `word` is an aligned 32-bit integer. Returns at once unless it equals `expected`, and may return
// for no reason. False if the deadline has passed.
bool wait(const void* word, std::uint32_t expected, Clock::time_point deadline) noexcept;

// The word may have been freed meanwhile: at worst that wakes someone for no reason.
void wake_one(const void* word) noexcept;
void wake_all(const void* word) noexcept;

} // namespace tenon::core::futex
