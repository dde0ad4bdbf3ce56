// Reports, which say what an unload or a reload did, or what keeps a plugin mapped. A report is
// immutable, and the pointers that it returns live as long as the report.
#pragma once

#include <tenon/error.h>

TN_BEGIN_C

// A report is not reference-counted. Whoever receives it frees it with tn_report_free.
typedef struct tn_report tn_report;

typedef enum tn_holder_kind {
    TN_HOLDER_LOAD = 1,     // A load that has not been undone.
    TN_HOLDER_OBJECT = 2,   // Live objects. `what` is the name of their type.
    TN_HOLDER_FUNCTION = 3, // Functions that the plugin's code created.
    TN_HOLDER_BOXED = 4,    // Boxes that the plugin's code created.
    TN_HOLDER_CALL = 5,     // A thread that is running the plugin's code.
    // Nothing uses the code any more, but it stays mapped, and `what` says why. One holder stands
    // for all such generations of a plugin: `count` is their number, and `version` that of the
    // latest.
    TN_HOLDER_LINKER = 6,
    TN_HOLDER_CLASS = 7,   // A reference to the class of the type `what`.
    TN_HOLDER_TYPE = 8,    // The type `what`, in another binary, inherits from the plugin.
    TN_HOLDER_TASK = 9,    // Unfinished tasks that the plugin's code submitted.
    TN_HOLDER_SOURCE = 10, // A handler of the source `what`, such as "timer flush".
    TN_HOLDER_THREAD = 11, // A thread from tn_thread_start, such as "thread reader".
    TN_HOLDER_PLUGIN = 12, // The plugin `what` depends on this plugin.
    // Generated code that calls the helper `what`, or a tn_helper_pin of that helper.
    TN_HOLDER_HELPER = 13,
    // The old code's shutdown hook has yet to run. It might undo what a newer version's init hook
    // has set up, so it waits until that version has shut down.
    TN_HOLDER_SHUTDOWN = 14,
    // A reference to the default table of the interface `what`. Since ABI 1.1.
    TN_HOLDER_DEFAULT_TABLE = 15,
    TN_HOLDER_MAX = 0x7fffffff
} tn_holder_kind;

// Something that keeps one version of a plugin's code mapped.
typedef struct tn_holder {
    size_t size; // sizeof(tn_holder) in the runtime
    tn_holder_kind kind;
    const char* version; // The version of the plugin whose code is held.
    const char* what;
    size_t count;
    const char* text; // A readable summary, such as "2 demo.Tally objects".
} tn_holder;

TN_API void tn_report_free(tn_report* report) TN_NOEXCEPT; // Ignores null.

// Returns the whole report as one line of text.
TN_API const char* tn_report_text(const tn_report* report) TN_NOEXCEPT;

// Returns true if all the code that was unloaded or replaced has been unmapped.
TN_API bool tn_report_unmapped(const tn_report* report) TN_NOEXCEPT;

// Returns the holder at `index`, or null past the last. Objects that a reload left on the old code
// count as holders.
TN_API const tn_holder* tn_report_holder(const tn_report* report, size_t index) TN_NOEXCEPT;

// Returns the name of the type at `index` among those whose objects a reload moved to new code, and
// sets `count` to the number of objects. Returns null past the last type.
TN_API const char* tn_report_moved_by_type(const tn_report* report, size_t index,
                                           size_t* count) TN_NOEXCEPT;

// Returns the sentence at `index` among those that say what a reload did with the state of moved
// objects and with statics, such as "demo.Tracker: speed is added". Returns null past the last.
// Since ABI 1.1.
TN_API const char* tn_report_change(const tn_report* report, size_t index) TN_NOEXCEPT;

// Returns the total time for which the reload blocked new calls into the plugin.
TN_API int64_t tn_report_pause_ns(const tn_report* report) TN_NOEXCEPT;

// The first returns how long the reload waited for running calls, queued work and holds. The second
// returns the longest time for which the reload blocked any one caller. Since ABI 1.1.
TN_API int64_t tn_report_waited_ns(const tn_report* report) TN_NOEXCEPT;
TN_API int64_t tn_report_longest_pause_ns(const tn_report* report) TN_NOEXCEPT;

TN_END_C
