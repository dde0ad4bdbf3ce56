// Running code on a queue, and waiting for it.
#pragma once

#include "dispatch/queues/queue.hpp"

namespace tenon::core {

// Throws what `run` raises.
void run_sync(Queue& queue, bool as_barrier, void (*run)(void*), void* context);

} // namespace tenon::core
