// Running part of a reload as a task of a queue, while the thread that asked for it waits.
#pragma once

#include <functional>

#include "dispatch/queue.hpp"

namespace tenon::core {

// Submits `work` to the queue, waits for it, and returns its result or throws its exception. Until
// `work` has begun, the caller runs `meanwhile` every millisecond; if that throws, `work` never
// runs. `work` and `meanwhile` never overlap. For detecting deadlocks, a Turn that `work` takes
// counts as taken by the calling thread.
bool run_as_task(Queue& queue, const std::function<bool()>& work,
                 const std::function<void()>& meanwhile);

} // namespace tenon::core
