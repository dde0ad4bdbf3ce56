// Making a connection, after checking that the handler fits the signal.
#pragma once

#include "signal/connection.hpp"

namespace tenon::core {

// Does the work of tn_object_connect, but leaves a proxy's other process out of it. Pass true for
// `is_subscription` if the handler passes emissions on to another process.
SharedPtr<tn_connection> connect_here(Object& emitter, const tn_connection_desc& desc,
                                      bool is_subscription = false);

// If a start hook is asking to connect its own object to a method, or its own method to a signal,
// returns the number of that run of the hook. Otherwise returns zero.
std::uint32_t start_run_for(const Object& emitter, const tn_connection_desc* desc) noexcept;

// A start hook runs again in each reload. This returns the connection like `desc` that an earlier
// run has made and then detached, if there is one, so that the handler is not called twice.
SharedPtr<tn_connection> left_by_earlier_start(Object& emitter, const tn_connection_desc& desc,
                                               std::uint32_t run);

// Returns why a handler of this shape cannot be connected to the signal, or an empty string. A
// handler may leave out the signal's last arguments, and may have any result if the signal has
// none.
std::string why_not_handler(const Shape& signal, const Shape& handler);

// Returns false if the signal has a result or a buffer, which a handler that runs later cannot
// fill.
bool can_be_queued(const Shape& signal) noexcept;

// Ends each connection from the emitter's signal to the target's method. Fails if there is none.
void disconnect_method(Object& emitter, std::string_view signal, const Object& target,
                       std::string_view method);

} // namespace tenon::core
