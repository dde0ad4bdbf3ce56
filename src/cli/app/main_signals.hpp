// Handles SIGINT and SIGTERM for an app that has a `main`.
#pragma once

namespace tenon::cli {

// After this call, the first signal gives `main` five seconds to return. If it does not, or if
// another signal comes, the signal ends the process. This starts no thread, unlike
// Session::end_on_signals(), so `main` may still fork. Call it once at most.
void defer_signals();

// Returns the signal that has been deferred, or zero.
int deferred_signal() noexcept;

// Call this when `main` has returned. It cancels the five seconds' limit. If no signal has come,
// the next one ends the process at once.
void stop_deferring_signals() noexcept;

} // namespace tenon::cli
