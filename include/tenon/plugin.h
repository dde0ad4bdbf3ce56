// Loading, reloading and unloading plugins. Any thread may call these; those that change one plugin
// take turns.
#pragma once

#include <tenon/runtime.h>

TN_BEGIN_C

// A plugin, known by its manifest's name. Releasing the handle unloads nothing.
typedef struct tn_plugin tn_plugin;

// What an unload or a reload did. Immutable.
typedef struct tn_report tn_report;

// Validates a private copy of the file and loads the copy. Loading the same file again only counts;
// a different or changed file under a loaded name is TN_ALREADY_EXISTS. `path` is never searched
// for. `plugin` may be null.
TN_API tn_status tn_runtime_load(tn_runtime* runtime, const char* path, tn_plugin** plugin,
                                 tn_error** error) TN_NOEXCEPT;

TN_API tn_plugin* tn_plugin_retain(tn_plugin* plugin) TN_NOEXCEPT;
TN_API void tn_plugin_release(tn_plugin* plugin) TN_NOEXCEPT; // Both ignore null.

// Lives as long as the handle.
TN_API const char* tn_plugin_name(const tn_plugin* plugin) TN_NOEXCEPT;

// The version that was loaded last, as an owned string.
TN_API tn_status tn_plugin_version(tn_plugin* plugin, tn_value* version,
                                   tn_error** error) TN_NOEXCEPT;

// Like tn_runtime_find_type, among this plugin's types only.
TN_API tn_status tn_plugin_find_type(tn_plugin* plugin, const char* name, const tn_type** type,
                                     tn_error** error) TN_NOEXCEPT;

// Replaces the plugin's code with that at `path`, or at the last path that loaded if it is null.
// Waits up to `timeout_ns` for running calls. On failure everything goes on with the old code.
// `report` may be null.
TN_API tn_status tn_plugin_reload(tn_plugin* plugin, const char* path, int64_t timeout_ns,
                                  tn_report** report, tn_error** error) TN_NOEXCEPT;

// Undoes one load. The last one withdraws the plugin's names at once, and its code is unmapped when
// nothing holds it any more. Never waits for that. `report` may be null.
TN_API tn_status tn_plugin_unload(tn_plugin* plugin, tn_report** report,
                                  tn_error** error) TN_NOEXCEPT;

// True once the dynamic linker confirms that no generation of the plugin is mapped.
TN_API bool tn_plugin_wait_unmapped(tn_plugin* plugin, int64_t timeout_ns) TN_NOEXCEPT;

typedef enum tn_holder_kind {
    TN_HOLDER_LOAD = 1,     // A load that has not been undone.
    TN_HOLDER_OBJECT = 2,   // `what` is the type's name.
    TN_HOLDER_FUNCTION = 3, // Made by the plugin's code.
    TN_HOLDER_BOXED = 4,    // Made by the plugin's code.
    TN_HOLDER_CALL = 5,     // A thread that is running the plugin's code.
    TN_HOLDER_LINKER = 6,   // Tenon closed the library, and it stayed. `what` says why.
    TN_HOLDER_CLASS = 7,    // A reference to the class of the type `what`.
    TN_HOLDER_TYPE = 8,     // The type `what`, of another binary, inherits the plugin's code.
    TN_HOLDER_TASK = 9,     // Submitted by the plugin's code, and not finished.
    TN_HOLDER_SOURCE = 10,  // A handler of the source `what`, such as "timer flush".
    TN_HOLDER_MAX = 0x7fffffff
} tn_holder_kind;

// Something that keeps an unwanted generation mapped.
typedef struct tn_holder {
    size_t size; // sizeof(tn_holder) in the runtime
    tn_holder_kind kind;
    const char* version; // Of the generation that is held.
    const char* what;
    size_t count;
} tn_holder;

TN_API void tn_report_free(tn_report* report) TN_NOEXCEPT; // Ignores null.

// Whether all that was unloaded or replaced has been unmapped.
TN_API bool tn_report_unmapped(const tn_report* report) TN_NOEXCEPT;

// Null past the last. Holders and text live as long as the report.
TN_API const tn_holder* tn_report_holder(const tn_report* report, size_t index) TN_NOEXCEPT;
TN_API const char* tn_report_text(const tn_report* report) TN_NOEXCEPT;

// How many objects a reload moved, and for how long in all it held callers back.
TN_API size_t tn_report_moved(const tn_report* report) TN_NOEXCEPT;
TN_API int64_t tn_report_pause_ns(const tn_report* report) TN_NOEXCEPT;

TN_END_C
