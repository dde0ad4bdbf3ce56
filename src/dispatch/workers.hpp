// Starts and stops the threads of the pool: the workers, and the supervisor that starts workers.
#pragma once

namespace tenon::core::workers {

// Starts the pool unless it is running. Submitting work cannot report a failure, so call this
// before creating the work.
void start();

// Stops the pool from starting tasks, and waits up to a second for running tasks. Call this on the
// exiting thread before plugins' statics are destroyed. Does nothing if the pool has no threads.
void stop_at_exit() noexcept;

} // namespace tenon::core::workers
