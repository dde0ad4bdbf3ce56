// Running part of a reload as a task of a queue, while the thread that asked for it waits.
#pragma once

#include <functional>

#include "dispatch/queue.hpp"

namespace tenon::core {

// Submits `work` to the queue, waits for it, and returns its result or throws its exception. Until
// the task has begun, `meanwhile` is called every millisecond; if that throws, the task is
// withdrawn. The two never overlap. The task counts as the calling thread when it takes a Turn.
bool run_as_task(Queue& queue, const std::function<bool()>& work,
                 const std::function<void()>& meanwhile);

} // namespace tenon::core
