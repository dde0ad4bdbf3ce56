// Emitting a signal: calling its class handlers and its connections, in order.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Emits `signal` on the object that `frame` is a call on, and returns the signal's result.
// `detail`, unless it is 0, also selects the handlers connected for that detail, such as a
// property's name for "notify". The arguments must already have the signal's shapes.
OwnedValue emit(const tn_frame& frame, const Members::BoundSignal& signal, tn_quark detail,
                const tn_value* arguments);

// Emits the signal "destroyed" on the object that `entry` is a call on.
void emit_destroyed(const Entry& entry) noexcept;

} // namespace tenon::core
