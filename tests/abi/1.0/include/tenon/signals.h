// Signals. Any thread may call these while it holds a reference; handlers run on the thread that
// emits, unless they ask for a queue.
//
// An emission runs the first class handler, the connected handlers in order, the last class handler
// and the handlers connected with TN_CONNECT_AFTER. A handler may connect, disconnect, emit and
// release the emitter. One that is connected during an emission waits for the next.
#pragma once

#include <tenon/object.h>

TN_BEGIN_C

// Every object has these two, and only the runtime emits them. A handler's error goes to the
// runtime's error handler, and the emission goes on.
#define TN_SIGNAL_NOTIFY "notify"       // void(str property), with the property as its detail.
#define TN_SIGNAL_DESTROYED "destroyed" // void(). Weak references are clear, and the state intact.

// Converts the arguments as tn_runtime_convert does. A handler's error ends the emission and is
// returned. `result`, unless null, gets what the accumulator made, or else the last handler's
// result; none if no handler ran. `detail` may be null. TN_NOT_FOUND if there is no such signal.
TN_API tn_status tn_object_emit(tn_object* object, const char* signal, const char* detail,
                                const tn_value* arguments, size_t count, tn_value* result,
                                tn_error** error) TN_NOEXCEPT;

// The same, without looking the names up. `detail` may be zero.
TN_API tn_status tn_object_emit_quark(tn_object* object, tn_quark signal, tn_quark detail,
                                      const tn_value* arguments, size_t count, tn_value* result,
                                      tn_error** error) TN_NOEXCEPT;

// From a handler: skips the rest of the innermost emission on this thread. TN_WRONG_STATE if there
// is none, or if it is of TN_SIGNAL_DESTROYED.
TN_API tn_status tn_emission_stop(tn_error** error) TN_NOEXCEPT;

// From a class handler: runs the one that it replaces, with the same arguments. `result`, unless
// null, gets none if there is no such handler. TN_WRONG_STATE anywhere else.
TN_API tn_status tn_emission_chain_up(tn_value* result, tn_error** error) TN_NOEXCEPT;

#define TN_CONNECT_AFTER 1u

// The handler runs later, with a copy of the arguments: on `queue`, or else on the target's queue,
// or else on the default one. The signal must have no result and take no buffer. Disconnecting
// drops the deliveries that have not begun; the emitter's end does not. Errors go to the runtime's
// error handler.
#define TN_CONNECT_QUEUED 2u

// A handler is a function, or a method of a target. It takes the signal's arguments, and may leave
// out the last ones. It gives the signal's result if that has one.
typedef struct tn_connection_desc {
    size_t size; // sizeof(tn_connection_desc)
    const char* signal;
    const char* detail; // Unless null or empty, only emissions with this detail call the handler.
    uint32_t flags;
    tn_object* handler; // A function, which is retained; or the target, which is not.
    const char* method; // Null for a function. The connection ends with the target, and follows it
                        // through reloads.
    tn_object* queue;   // Null, or a queue, which is retained and implies TN_CONNECT_QUEUED.
} tn_connection_desc;

// Keeps neither the emitter nor the target alive. Releasing it does not disconnect.
typedef struct tn_connection tn_connection;

// `connection` may be null. TN_NOT_FOUND if there is no such signal or method, and TN_MISMATCH if
// the handler does not fit the signal.
TN_API tn_status tn_object_connect(tn_object* object, const tn_connection_desc* desc,
                                   tn_connection** connection, tn_error** error) TN_NOEXCEPT;

TN_API tn_connection* tn_connection_retain(tn_connection* connection) TN_NOEXCEPT;
TN_API void tn_connection_release(tn_connection* connection) TN_NOEXCEPT; // Both ignore null.

// Does not wait for a handler that another thread has already reached. The function is released
// when the last such call has returned. Ignores null, and a connection that has ended.
TN_API void tn_connection_disconnect(tn_connection* connection) TN_NOEXCEPT;
TN_API bool tn_connection_is_connected(const tn_connection* connection) TN_NOEXCEPT;

// A blocked handler is skipped. Blocks nest; an unblock too many is refused.
TN_API void tn_connection_block(tn_connection* connection) TN_NOEXCEPT;
TN_API tn_status tn_connection_unblock(tn_connection* connection, tn_error** error) TN_NOEXCEPT;

TN_END_C
