// Emitting signals and connecting handlers to them. Any thread that holds a reference may call
// these functions. Handlers run on the emitting thread, unless they were connected with a queue.
//
// An emission runs the type's TN_MEMBER_FIRST_HANDLER, the connected handlers in order, the type's
// TN_MEMBER_LAST_HANDLER, and then the handlers connected with TN_CONNECT_AFTER. A handler may
// connect, disconnect, emit, and release the emitter. A handler that is connected during an
// emission first runs in the next emission.
#pragma once

#include <tenon/object.h>

TN_BEGIN_C

// Emitted when a property has changed, with the signature `void(str property)`. The property's name
// is also the emission's detail, so a handler can be connected for that property alone.
#define TN_SIGNAL_NOTIFY "notify"
// Emitted as the object is being destroyed, with the signature `void()`. Weak references are
// already null, but the state is intact.
#define TN_SIGNAL_DESTROYED "destroyed"

// Emits a signal, converting the arguments as tn_runtime_convert does. `detail` is an optional
// string: a handler that was connected with a detail runs only if that detail is given here. Unless
// `result` is null, it receives the handlers' combined result if the signal has an accumulator, or
// else the last handler's result, or none if no handler ran. A handler's error ends the emission
// and is returned. Returns TN_NOT_FOUND if there is no such signal.
TN_API tn_status tn_object_emit(tn_object* object, const char* signal, const char* detail,
                                const tn_value* arguments, size_t count, tn_value* result,
                                tn_error** error) TN_NOEXCEPT;

// Does what tn_object_emit does, faster, with names from tn_quark_intern. `detail` may be zero.
TN_API tn_status tn_object_emit_quark(tn_object* object, tn_quark signal, tn_quark detail,
                                      const tn_value* arguments, size_t count, tn_value* result,
                                      tn_error** error) TN_NOEXCEPT;

// Call this from a handler to skip the rest of this thread's innermost emission. Returns
// TN_WRONG_STATE outside an emission, and in an emission of TN_SIGNAL_DESTROYED.
TN_API tn_status tn_emission_stop(tn_error** error) TN_NOEXCEPT;

// Call this from a type's FIRST_HANDLER or LAST_HANDLER to run the inherited handler that it
// replaces, with the same arguments. `result` may be null, and receives none if there is no
// inherited handler. Returns TN_WRONG_STATE when called from anywhere else.
TN_API tn_status tn_emission_chain_up(tn_value* result, tn_error** error) TN_NOEXCEPT;

#define TN_CONNECT_AFTER 1u

// A flag for tn_connection_desc. The handler runs later, with a copy of the arguments: on the
// connection's `queue`, or else on the target object's queue, or else one call at a time. The
// signal must have no result and take no buffer. Disconnecting drops the deliveries that have not
// begun, but destroying the emitter does not. The handler's errors go to the runtime's error
// handler.
#define TN_CONNECT_QUEUED 2u

// Describes a connection. The handler is either a function or a method of a target object. It takes
// the signal's arguments, and may omit trailing arguments. It returns the signal's result, if the
// signal has a result.
typedef struct tn_connection_desc {
    size_t size; // sizeof(tn_connection_desc)
    const char* signal;
    const char* detail; // Unless null or empty, only emissions with this detail call the handler.
    uint32_t flags;
    tn_object* handler; // A function, which is retained, or the target object, which is not.
    // The target's method, or null if `handler` is a function. A connection to a method survives
    // the target's reloads, and ends when the target is destroyed.
    const char* method;
    tn_object* queue; // Null, or a queue, which is retained and implies TN_CONNECT_QUEUED.
} tn_connection_desc;

// A handle to a connection. It keeps neither the emitter nor the target alive, and releasing it
// does not disconnect the handler.
typedef struct tn_connection tn_connection;

// Connects a handler to a signal of `object`. Unless `connection` is null, it receives a handle to
// the new connection. Returns TN_NOT_FOUND if there is no such signal or method, and TN_MISMATCH if
// the handler does not fit the signal.
TN_API tn_status tn_object_connect(tn_object* object, const tn_connection_desc* desc,
                                   tn_connection** connection, tn_error** error) TN_NOEXCEPT;

// Tells whether tn_object_connect would accept a handler for a signal, given only their parsed
// signatures, `handler` and `signal`, and the connection's `flags`. Returns TN_MISMATCH if the
// handler does not fit the signal, and TN_INVALID_ARGUMENT if the signal cannot be queued or a
// shape is not a call's. Since ABI 1.1.
TN_API tn_status tn_shape_check_handler(tn_shape signal, tn_shape handler, uint32_t flags,
                                        tn_error** error) TN_NOEXCEPT;

// Retain and release ignore null.
TN_API tn_connection* tn_connection_retain(tn_connection* connection) TN_NOEXCEPT;
TN_API void tn_connection_release(tn_connection* connection) TN_NOEXCEPT;

// Disconnects the handler, without waiting for calls that other threads have already begun. The
// handler's function is released when the last of those calls returns. Does nothing if `connection`
// is null or already disconnected.
TN_API void tn_connection_disconnect(tn_connection* connection) TN_NOEXCEPT;
TN_API bool tn_connection_is_connected(const tn_connection* connection) TN_NOEXCEPT;

// These block and unblock the handler; emissions skip a blocked handler. Blocks nest, and
// unblocking a handler that is not blocked fails.
TN_API void tn_connection_block(tn_connection* connection) TN_NOEXCEPT;
TN_API tn_status tn_connection_unblock(tn_connection* connection, tn_error** error) TN_NOEXCEPT;

TN_END_C
