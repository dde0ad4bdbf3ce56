// The old process's part in the reload of an isolated plugin. It waits and stops its objects just
// as a reload within one process does, but then hands a snapshot of them to the host.
#pragma once

#include "plugin/plugin.hpp"

namespace tenon::core {

// Both functions take the map that reload/process_move.cpp sends.

// Waits until nothing in this process would keep the objects from leaving.
void wait_for_departure(tn_plugin& isolated, tn_value order);

// Stops the objects, and calls the order's continuation with their snapshot. If that returns true,
// the objects have left, and cannot be called any more. Otherwise they are started again.
void depart(tn_plugin& isolated, tn_value order);

} // namespace tenon::core
