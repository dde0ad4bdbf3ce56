// Sources, which watch for events and call a handler on a queue. Any thread that holds a reference
// may call these functions.
//
// A source collects events from its creation, but delivers nothing before tn_dispatch_activate. Its
// handlers never overlap, and events that arrive while it is busy or suspended are merged into one
// event. Releasing the last reference stops the events without running the cancel handler. If
// another thread is running the event handler, that waits for the call, for five seconds at most.
#pragma once

#include <tenon/dispatch.h>

TN_BEGIN_C

// The kinds of source. Each comment names the fields of tn_source_desc that the kind uses, and says
// what the handler receives as its `data`.
typedef enum tn_source_kind {
    // Uses first_ns and interval_ns. Data: the number of intervals that have passed.
    TN_SOURCE_TIMER = 1,
    // Uses `number`, a file descriptor. Data: roughly how many bytes can be read; zero at the end.
    TN_SOURCE_READ = 2,
    TN_SOURCE_WRITE = 3, // Uses `number`, a file descriptor. Data: always 1.
    // Uses `number`, a POSIX signal, and replaces its handler. Data: how many signals arrived.
    TN_SOURCE_SIGNAL = 4,
    TN_SOURCE_FILE = 5,    // Uses `path`, which need not exist. Data: TN_FILE_ bits.
    TN_SOURCE_ADD = 6,     // Data: the sum of the values given to tn_source_merge.
    TN_SOURCE_OR = 7,      // Data: the bitwise OR of the values given to tn_source_merge.
    TN_SOURCE_REPLACE = 8, // Data: the last value given to tn_source_merge.
    TN_SOURCE_MAX = 0x7fffffff
} tn_source_kind;

// The file was written. For a directory: its entries, or the contents of an entry, changed.
#define TN_FILE_WRITTEN 1u
#define TN_FILE_ATTRIBUTES 2u
#define TN_FILE_REPLACED 4u // The path now leads to a different file, or to no file.

typedef struct tn_source_desc {
    size_t size;       // sizeof(tn_source_desc)
    uint32_t kind;     // A tn_source_kind.
    const char* label; // Names the source in reports. It is copied, and may be null.
    // A file descriptor, or the number of a POSIX signal. The source keeps a duplicate of a
    // descriptor until it is cancelled or released.
    int number;
    const char* path;
    int64_t first_ns;
    int64_t interval_ns; // If zero or negative, the timer fires once.
} tn_source_desc;

// Creates an inactive source that retains `queue` and runs its handlers there. Activate or cancel
// the source before releasing its last reference; otherwise that release ends the process.
TN_API tn_status tn_source_new(tn_object* queue, const tn_source_desc* desc, tn_object** source,
                               tn_error** error) TN_NOEXCEPT;

// The signal void(u64 data) that a source emits after running its event handler. Unlike a handler
// function, a method connected to this signal keeps no plugin mapped and survives reloads.
#define TN_SIGNAL_EVENT "event"

// These set the event handler, `void(u64 data)` or `void()`, and the cancel handler, `void()`. Null
// removes a handler. The source retains both until it is cancelled, after which these calls fail.
// The handlers' errors go to the runtime's error handler.
TN_API tn_status tn_source_on_event(tn_object* source, tn_object* function,
                                    tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_source_on_cancel(tn_object* source, tn_object* function,
                                     tn_error** error) TN_NOEXCEPT;

// Names a method of an object, for a source or a delayed call. The method takes nothing, or a u64.
// The functions that take this struct return TN_NOT_FOUND if the object's type has no such method,
// TN_WRONG_TYPE if the method takes anything else, and TN_WRONG_STATE if `object` is null while no
// object's code is running.
typedef struct tn_method_desc {
    size_t size; // sizeof(tn_method_desc)
    // The object to call. Null means the object whose code is running, even in its constructor.
    tn_object* object;
    const char* name;
    // The method's function, or null. If the type has a method that was registered with this
    // function as its `call`, that method is chosen, whatever its name.
    tn_fn code;
} tn_method_desc;

// Makes a method of an object the source's event handler. The source does not keep the object
// alive, and calls the new code after a reload. Events are delayed while the object is being
// created or is stopped. Since ABI 1.1.
TN_API tn_status tn_source_on_event_method(tn_object* source, const tn_method_desc* method,
                                           tn_error** error) TN_NOEXCEPT;

// Calls a method of an object once, on the queue, after the delay. No reload waits for the delayed
// call, which runs whatever code the object has by then. The call is skipped if the object has been
// destroyed. Since ABI 1.1.
TN_API tn_status tn_queue_after_method(tn_object* queue, int64_t delay_ns,
                                       const tn_method_desc* method, tn_error** error) TN_NOEXCEPT;

// Cancels the source, without waiting. From now on only the cancel handler starts; it runs once,
// after any running handler has returned. If the source was never activated, this function
// activates it so that the cancel handler can run.
TN_API tn_status tn_source_cancel(tn_object* source, tn_error** error) TN_NOEXCEPT;
TN_API bool tn_source_is_cancelled(const tn_object* source) TN_NOEXCEPT;

// Merges `data` into the pending event of a TN_SOURCE_ADD, _OR or _REPLACE source. If the merged
// value is zero, no event fires. Calling this on any other kind of source ends the process.
TN_API tn_status tn_source_merge(tn_object* source, uint64_t data, tn_error** error) TN_NOEXCEPT;

// Restarts a timer, discarding the intervals that it has not delivered. Returns TN_WRONG_TYPE if
// the source is not a timer.
TN_API tn_status tn_source_set_timer(tn_object* source, int64_t first_ns, int64_t interval_ns,
                                     tn_error** error) TN_NOEXCEPT;

TN_END_C
