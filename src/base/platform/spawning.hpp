// Tenon's threads block POSIX signals, and a new process inherits the mask of the thread that
// starts it. Such a process could not be interrupted or terminated, so Tenon starts it with an
// empty mask.
#pragma once

#include "base/platform/mapped_library.hpp"

namespace tenon::core {

// Returns the substitutes for the C library's functions that start a program. On a thread with any
// other mask than Tenon's, each passes its call on. A child of fork() needs no substitute.
std::span<const Redirect> spawning_redirects() noexcept;

} // namespace tenon::core
