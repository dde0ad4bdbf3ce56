// Says what a reload has been waiting for, when its time runs out.
#pragma once

#include "dispatch/queue.hpp"
#include "gate/call_watch.hpp"
#include "reload/classes.hpp"

namespace tenon::core {

struct Obstacles {
    std::vector<CallWatch::Call> calls; // The oldest comes first.
    const AffectedClasses& classes;
    const std::vector<tn_plugin*>& plugins;
    const Queue* busy_queue;    // A queue that the hooks need but that is running a task, or null.
    const Queue* landing_queue; // The queue whose task is to close the gates, or null.
};

std::string describe(const Obstacles& obstacles);

} // namespace tenon::core
