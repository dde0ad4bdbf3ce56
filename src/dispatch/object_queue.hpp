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

// Returns a new serial queue that is named after the class.
OwnedValue make_serial_queue(const Class& of);

// The asynchronous calls of an object's methods run on its target queue. If none has been set, they
// take turns on a serial queue of the object's own, since its class may have no lock.
//
// prepare_queue_for_calls() makes that queue, and queue_for_calls() then returns whichever queue
// applies, or an empty value once the object has been destroyed. queue_for_call() does both.
void prepare_queue_for_calls(Object& object);
OwnedValue queue_for_calls(const SideTable& object);
ExternalRef<Queue> queue_for_call(Object& object);

// Releases the queues of an ordinary object that is being destroyed.
void clear_object_queue(const Object& object) noexcept;

// Has the child process of an isolated plugin give the object behind `proxy` a queue that stands
// for `queue`, which may be null. That queue's label begins with `hosts_queue_prefix`.
void tell_child_of_queue(const tn_object& proxy, Queue* queue);
inline constexpr std::string_view hosts_queue_prefix = "the host's queue ";

} // namespace tenon::core
