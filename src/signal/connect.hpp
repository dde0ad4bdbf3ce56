// Making a connection, after checking that the handler fits the signal.
#pragma once

#include "signal/connection.hpp"

namespace tenon::core {

// Does the work of tn_object_connect, but leaves a proxy's other process out of it. Pass true for
// `is_subscription` if the handler passes emissions on to another process.
SharedPtr<tn_connection> connect_here(Object& emitter, const tn_connection_desc& desc,
                                      bool is_subscription = false);

} // namespace tenon::core
