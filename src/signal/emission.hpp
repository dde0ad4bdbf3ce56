// Emitting a signal: calling its class handlers and its connections, in order.
#pragma once

#include "signal/connection.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Emits `signal` on the object that `frame` is a call on, and returns the signal's result.
// `detail`, unless it is 0, also selects the handlers connected for that detail, such as a
// property's name for "notify". The arguments must already have the signal's shapes.
OwnedValue emit(const tn_frame& frame, const Members::BoundSignal& signal, tn_quark detail,
                const tn_value* arguments);

// Emits the signal "destroyed" on the object that `entry` is a call on.
void emit_destroyed(const Entry& entry) noexcept;

// Runs one connection of a proxy, for an emission that takes place in another process.
struct SingleDelivery {
    bool has_run = false;     // It is false if the connection is blocked or disconnected.
    bool has_stopped = false; // The handler has stopped the emission.
    OwnedValue result;
};
SingleDelivery emit_to_one(const tn_frame& frame, const Members::BoundSignal& signal,
                           const SharedPtr<tn_connection>& connection, const tn_value* arguments);

// Makes the emission go on as if the running handler had not been connected.
void ignore_handlers_result();

} // namespace tenon::core
