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
    const Queue* busy_queue;    // An object's queue that is running something else, or null.
    const Queue* landing_queue; // The queue that the hooks must run on, or null.
};

std::string describe(const Obstacles& obstacles);

} // namespace tenon::core
