// The threads that users start through Tenon. Each pins the code that it runs, and is asked to stop
// when that code is unloaded.
#pragma once

#include "base/deadline.hpp"
#include "lifetime/owner.hpp"

namespace tenon::core {

// Applies to the threads that run the owner's code now, and to any that it starts later.
void ask_threads_to_stop(Owner& owner, Owner::StopRequest which) noexcept;

// Asks every thread to stop because the process is exiting, and waits for them until the deadline.
// Only the first call does anything.
void stop_all_threads(Clock::time_point deadline) noexcept;

} // namespace tenon::core
