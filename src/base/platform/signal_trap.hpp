// Counting the process's signals. signalfd would need every thread to block them, which a library
// cannot arrange, so this installs a handler.
#pragma once

#include <cstdint>

#include "base/platform/events.hpp"

namespace tenon::core::signal_trap {

// Each signal then rings the bell, which must last for ever. Callers take turns.
void set(int signal, const Bell& bell);

// Puts back what set() has replaced.
void clear(int signal) noexcept;

// How many have arrived since the last call.
std::uint64_t take(int signal) noexcept;

} // namespace tenon::core::signal_trap
