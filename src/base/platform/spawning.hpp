// Tenon's threads block POSIX signals, and a new process inherits the mask of the thread that
// starts it. Such a process could not be interrupted or terminated, so Tenon starts it with an
// empty mask.
#pragma once

#include "base/platform/mapped_library.hpp"

namespace tenon::core {

// Records which signals the calling thread blocks, unless it is one of Tenon's threads. The program
// may be reading those with sigwait() or a signalfd, so the substitute for popen() keeps them
// blocked.
void note_programs_mask() noexcept;

// Returns the substitutes for the C library's functions that start a program. On a thread with any
// other mask than Tenon's, each passes its call on. A child of fork() needs no substitute.
std::span<const Redirect> spawning_redirects() noexcept;

} // namespace tenon::core
