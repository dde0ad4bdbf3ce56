// Gets and sets the target queue of any object, whether or not it is a dispatch object.
#pragma once

#include "dispatch/queue.hpp"
#include "value/value.hpp"

namespace tenon::core {

// Returns the object's target queue, which is a global queue unless another has been set.
ExternalRef<Queue> queue_of(Object& object);

// Returns the target queue of an object that is not a dispatch object, given the object's side
// table. Returns an empty value if no queue has been set.
OwnedValue object_queue(const SideTable& object);

// Releases the target queue of an ordinary object that is being destroyed.
void clear_object_queue(const Object& object) noexcept;

// Has the child process of an isolated plugin give the object behind `proxy` a queue that stands
// for `queue`, which may be null. That queue's label begins with `hosts_queue_prefix`.
void tell_child_of_queue(const tn_object& proxy, Queue* queue);
inline constexpr std::string_view hosts_queue_prefix = "the host's queue ";

} // namespace tenon::core
