// Runs code as an item of a queue while the caller waits.
#pragma once

#include <functional>

#include "dispatch/queue.hpp"

namespace tenon::core {

// Calls `run(context)` as an item of `queue`, waits for it, and throws any error that `run` raises.
// If `as_barrier` is true, it runs alone even on a concurrent queue, unless that is a global queue.
void run_sync(Queue& queue, bool as_barrier, void (*run)(void*), void* context);

// Does what run_sync() does, except where that would wait for the calling thread itself. `work`,
// which must not throw, then runs at once, since nothing else of the queue can be running.
void run_on_or_within(Queue& queue, const std::function<void()>& work);

} // namespace tenon::core
