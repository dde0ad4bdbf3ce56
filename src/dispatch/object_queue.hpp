// Gets and sets the target queue of any object, whether or not it is a dispatch object.
#pragma once

#include "dispatch/queue.hpp"

namespace tenon::core {

// Returns the object's target queue, which is a global queue unless another has been set.
ExternalRef<Queue> queue_of(Object& object);

} // namespace tenon::core
