// Runs code as an item of a queue while the caller waits.
#pragma once

#include "dispatch/queue.hpp"

namespace tenon::core {

// Calls `run(context)` when its turn on the queue comes, and throws any error that `run` raises.
void run_sync(Queue& queue, bool as_barrier, void (*run)(void*), void* context);

} // namespace tenon::core
