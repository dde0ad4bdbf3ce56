// The threads that users start through Tenon. Each keeps the code that it runs mapped, and is asked
// to stop when that code is unloaded.
#pragma once

#include "base/deadline.hpp"
#include "lifetime/owner.hpp"

namespace tenon::core {

// While a hook of a reload is in tn_thread_join(), this holds the scheduler::thread_handle() of the
// thread that is being joined. Otherwise it is zero.
extern TN_HIDDEN constinit std::atomic<std::uintptr_t> thread_joined_by_reload;

// Asks the threads that run the code of `owner`, a plugin or the host, to stop, without waiting for
// them. `which` selects all of them, or only those that are tied to no object. The request also
// applies to threads that this code starts later.
void ask_threads_to_stop(Owner& owner, Owner::StopRequest which) noexcept;

// Waits until the deadline for those of the owner's threads to end that have been asked to stop.
void wait_for_asked_threads(const Owner& owner, Clock::time_point deadline) noexcept;

// Asks every thread to stop because the process is exiting, and waits for them until the deadline.
// Only the first call does anything.
void stop_all_threads(Clock::time_point deadline) noexcept;

} // namespace tenon::core
