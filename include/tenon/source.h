// Sources: events that call a handler on a queue. Any thread may call these while it holds a
// reference.
//
// A source listens from its creation, but delivers nothing before tn_dispatch_activate. Its
// handlers never overlap, and events that arrive while it is busy or suspended are merged into one.
// The last release stops the events, and skips the cancel handler.
#pragma once

#include <tenon/dispatch.h>

TN_BEGIN_C

// The comments give the fields of tn_source_desc that each kind uses, and then an event's data.
typedef enum tn_source_kind {
    TN_SOURCE_TIMER = 1,   // first_ns, interval_ns. The intervals that have passed.
    TN_SOURCE_READ = 2,    // number: a descriptor. About how many bytes are there; zero at the end.
    TN_SOURCE_WRITE = 3,   // number: a descriptor. One.
    TN_SOURCE_SIGNAL = 4,  // number: a signal, whose handler it replaces. How many have arrived.
    TN_SOURCE_FILE = 5,    // path, which need not exist. TN_FILE_ bits.
    TN_SOURCE_ADD = 6,     // The sum of what was merged,
    TN_SOURCE_OR = 7,      // its bits,
    TN_SOURCE_REPLACE = 8, // or the last of it.
    TN_SOURCE_MAX = 0x7fffffff
} tn_source_kind;

#define TN_FILE_WRITTEN 1u // For a directory: its entries, or one of their contents.
#define TN_FILE_ATTRIBUTES 2u
#define TN_FILE_REPLACED 4u // The path leads to another file now, or to none.

typedef struct tn_source_desc {
    size_t size;       // sizeof(tn_source_desc)
    uint32_t kind;     // A tn_source_kind.
    const char* label; // For reports. Copied; may be null.
    int number;        // A descriptor is duplicated until the source is cancelled or released.
    const char* path;
    int64_t first_ns;
    int64_t interval_ns; // Zero fires once.
} tn_source_desc;

// The source retains the queue. Activate or cancel it before its last release, which is otherwise
// fatal.
TN_API tn_status tn_source_new(tn_object* queue, const tn_source_desc* desc, tn_object** source,
                               tn_error** error) TN_NOEXCEPT;

// After its handler, a source emits this signal, which is void(u64 data). A method that is
// connected to it pins nothing and follows reloads.
#define TN_SIGNAL_EVENT "event"

// The handler is `void(u64 data)` or `void()`, and the cancel handler `void()`. Null removes one.
// They are retained until the source is cancelled; afterwards these are refused. Errors go to the
// runtime's error handler.
TN_API tn_status tn_source_on_event(tn_object* source, tn_object* function,
                                    tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_source_on_cancel(tn_object* source, tn_object* function,
                                     tn_error** error) TN_NOEXCEPT;

// No handler starts from now on but the cancel handler, which runs once, after any that is running.
// It activates an inactive source, and does not wait.
TN_API tn_status tn_source_cancel(tn_object* source, tn_error** error) TN_NOEXCEPT;
TN_API bool tn_source_is_cancelled(const tn_object* source) TN_NOEXCEPT;

// For TN_SOURCE_ADD, _OR and _REPLACE, and fatal for the others. A result of zero fires nothing.
TN_API tn_status tn_source_merge(tn_object* source, uint64_t data, tn_error** error) TN_NOEXCEPT;

// Starts a timer afresh, and discards the intervals that it has not delivered. TN_WRONG_TYPE for
// any other source.
TN_API tn_status tn_source_set_timer(tn_object* source, int64_t first_ns, int64_t interval_ns,
                                     tn_error** error) TN_NOEXCEPT;

TN_END_C
