// Calling a connected handler, at once or later on a queue.
#pragma once

#include "object/signals/handlers.hpp"

namespace tenon::core {

// The arguments must conform.
OwnedValue call_method(tn_object& target, tn_quark method, const tn_value* arguments,
                       std::size_t count);

// Fails unless emissions of that shape can wait on a queue.
void check_queueable(const Shape& signal);

// Copies the arguments, and has the connection's queue call the handler with them.
void deliver_later(tn_connection& connection, const Class& emitter, const tn_value* arguments);

} // namespace tenon::core
