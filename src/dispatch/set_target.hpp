// Changes the queue on which a dispatch object's work runs.
#pragma once

#include "dispatch/queue.hpp"

namespace tenon::core {

// Makes the work of `object` run on `target`. A null `target` means the global queue of normal
// priority. Does nothing if `object` is a global or main queue. Fails if the chain of targets would
// have a cycle or be too long.
void set_target(Dispatchable& object, Queue* target);

} // namespace tenon::core
