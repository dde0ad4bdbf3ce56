// Emitting a signal: calling its class handlers and its connections, in order.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Emits on the object that `frame` has entered, and returns the signal's result. The arguments must
// already have the right shapes.
OwnedValue emit(const tn_frame& frame, const Members::BoundSignal& signal, tn_quark detail,
                const tn_value* arguments);

// Emits the signal "destroyed" on the object that `entry` has entered.
void emit_destroyed(const Entry& entry) noexcept;

} // namespace tenon::core
