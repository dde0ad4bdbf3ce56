// Counts the POSIX signals that the process receives. This module installs a handler, because
// signalfd needs every thread to block the signals, which a library cannot arrange.
#pragma once

#include <cstdint>

#include "base/platform/events.hpp"

namespace tenon::core::signal_trap {

// Installs a handler that counts the signal and sets `event`, which must never be destroyed. Calls
// of set() and clear() must not overlap.
void set(int signal, const EventFd& event);

// Restores the action that the signal had before set().
void clear(int signal) noexcept;

// Sends the signal to this process.
void send(int signal) noexcept;

// Returns how often the signal has arrived since the last call.
std::uint64_t take(int signal) noexcept;

} // namespace tenon::core::signal_trap
