// Tenon as a library of queue_work.hpp.
#pragma once

#include <tenon/tenon.hpp>

#include "queue_work.hpp"

namespace bench {

struct TenonQueues {
    using Queue = tenon::Queue;

    Queue serial() const { return runtime.queue(); }
    template <class Task> void async(const Queue& queue, Task task) { queue.async(task); }

    tenon::Runtime runtime;
};

} // namespace bench
