// Runs code as an item of a queue while the caller waits.
#pragma once

#include "dispatch/queue.hpp"

namespace tenon::core {

// Calls `run(context)` as an item of `queue`, waits for it, and throws any error that `run` raises.
// If `as_barrier` is true, it runs alone even on a concurrent queue, unless that is a global queue.
void run_sync(Queue& queue, bool as_barrier, void (*run)(void*), void* context);

} // namespace tenon::core
