// Lets other parts of the library, such as signals, put work on a queue.
#pragma once

#include <memory>

#include "dispatch/queue.hpp"
#include "dispatch/task.hpp"
#include "dispatch/workers.hpp"

namespace tenon::core {

// Fails unless `object` is a queue.
void require_queue(const tn_object* object);

// Runs `job` later on `queue`, or on the pool with normal priority if `queue` is null.
void post_job(tn_object* queue, std::unique_ptr<Job> job);

// Starts the thread pool, unless `queue` is a main queue, which needs no workers. Pushing work
// cannot report a failure, so call this before creating the work.
inline void prepare_queue(const Queue& queue) {
    if (!queue.is_main()) workers::start();
}

// Starts the thread pool, unless `queue` is a main queue. A null `queue` stands for the pool
// itself. Fails in a process that was forked after Tenon had started threads.
void prepare_queue_or_pool(const Queue* queue);

} // namespace tenon::core
