// Calling the handler of a queued connection.
#pragma once

#include "signal/connection.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Copies the arguments, and queues a call of the handler with them. The call runs on the
// connection's queue or, if it has none, on the queue of the object whose method is the handler.
void deliver_later(tn_connection& connection, const Class& emitter, const Shape& signal,
                   const tn_value* arguments);

} // namespace tenon::core
