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

// Counts the emissions that are running on this thread. That includes one on the fastest path, in
// sole_handler.cpp, which makes no Emission object.
extern TN_HIDDEN constinit thread_local std::size_t emission_depth;

// Does the work of tn_object_emit_quark, where the fastest path cannot. It finds the quark in
// Class::signals, a cache that also checks whether the arguments need conversion.
TN_SLOW tn_status emit_by_shortcut(tn_object* object, tn_quark signal, tn_quark detail,
                                   const tn_value* arguments, size_t count, tn_value* result,
                                   tn_error** error) noexcept;

// Does the work of tn_object_emit for a name that has no quark, or for a detail that must go to
// another process as text.
tn_status emit_by_name(tn_object* object, const char* signal, const char* detail,
                       const tn_value* arguments, size_t count, tn_value* result,
                       tn_error** error) noexcept;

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
