// What an unload or a reload did, or what holds a plugin. A report is immutable, and what it gives
// lives as long as it does.
#pragma once

#include <tenon/error.h>

TN_BEGIN_C

// Not counted: whoever is given one frees it with tn_report_free.
typedef struct tn_report tn_report;

typedef enum tn_holder_kind {
    TN_HOLDER_LOAD = 1,     // A load that has not been undone.
    TN_HOLDER_OBJECT = 2,   // `what` is the type's name.
    TN_HOLDER_FUNCTION = 3, // Made by the plugin's code.
    TN_HOLDER_BOXED = 4,    // Made by the plugin's code.
    TN_HOLDER_CALL = 5,     // A thread that is running the plugin's code.
    TN_HOLDER_LINKER = 6,   // Tenon is done with the library, and it stays. `what` says why.
    TN_HOLDER_CLASS = 7,    // A reference to the class of the type `what`.
    TN_HOLDER_TYPE = 8,     // The type `what`, of another binary, inherits the plugin's code.
    TN_HOLDER_TASK = 9,     // Submitted by the plugin's code, and not finished.
    TN_HOLDER_SOURCE = 10,  // A handler of the source `what`, such as "timer flush".
    TN_HOLDER_THREAD = 11,  // One of thread.h, such as "thread reader".
    TN_HOLDER_PLUGIN = 12,  // The plugin `what` needs it.
    TN_HOLDER_HELPER = 13,  // Generated code that calls the helper `what`, or another pin on that.
    TN_HOLDER_MAX = 0x7fffffff
} tn_holder_kind;

// Something that keeps a generation mapped.
typedef struct tn_holder {
    size_t size; // sizeof(tn_holder) in the runtime
    tn_holder_kind kind;
    const char* version; // Of the generation that is held.
    const char* what;
    size_t count;
    const char* text; // For people: "2 demo.Tally objects".
} tn_holder;

TN_API void tn_report_free(tn_report* report) TN_NOEXCEPT; // Ignores null.

// All of it, in one line.
TN_API const char* tn_report_text(const tn_report* report) TN_NOEXCEPT;

// Whether all that was unloaded or replaced has been unmapped.
TN_API bool tn_report_unmapped(const tn_report* report) TN_NOEXCEPT;

// Null past the last. The objects that a reload left on the old code are among them.
TN_API const tn_holder* tn_report_holder(const tn_report* report, size_t index) TN_NOEXCEPT;

// The name of a type whose objects a reload moved, and their number. Null past the last.
TN_API const char* tn_report_moved_by_type(const tn_report* report, size_t index,
                                           size_t* count) TN_NOEXCEPT;

// For how long in all a reload held callers back.
TN_API int64_t tn_report_pause_ns(const tn_report* report) TN_NOEXCEPT;

TN_END_C
