// Finding, loading, reloading and unloading plugins. Any thread may call these functions. Calls
// that change the same plugin run one after another.
#pragma once

#include <tenon/report.h>
#include <tenon/runtime.h>

TN_BEGIN_C

// A handle to a plugin, which is identified by the name in its manifest. The handle does not keep
// the plugin loaded, and releasing it unloads nothing.
typedef struct tn_plugin tn_plugin;

// Maps the file itself instead of a private copy, now and in reloads. This suits very large
// files. Writing to the file while it is mapped then crashes the process; replacing it by a
// rename is safe.
#define TN_LOAD_IN_PLACE 1u

// Never unmaps the plugin's code, neither this version nor those of later reloads. Use it if the
// host keeps raw pointers into the plugin. Since ABI 1.1.
#define TN_LOAD_STAY_MAPPED 2u

// Loads a plugin: checks a private copy of the file, loads the plugins that it needs, opens the
// copy, runs its init hook and publishes its types. `path` is not searched for, and `plugin` may be
// null.
//
// Loading the same file again only raises a count, which tn_plugin_unload lowers. A different or
// changed file with the name of a loaded plugin gives TN_ALREADY_EXISTS. The codes for a rejected
// file are in error.h, from TN_BAD_FILE on.
TN_API tn_status tn_runtime_load(tn_runtime* runtime, const char* path, uint32_t flags,
                                 tn_plugin** plugin, tn_error** error) TN_NOEXCEPT;

// Does what tn_runtime_load does, for a plugin that is loaded or in the catalogue (see
// tn_runtime_scan), given by name. `versions` is a range such as ">=1.2 <2", or null for any.
// Returns TN_NOT_FOUND for an unknown name, and TN_MISSING_DEPENDENCY for a version outside the
// range.
TN_API tn_status tn_runtime_require(tn_runtime* runtime, const char* name, const char* versions,
                                    tn_plugin** plugin, tn_error** error) TN_NOEXCEPT;

// Adds the plugins in `directory` to the catalogue, reading its *.so files afresh. A broken file is
// reported to the runtime's error handler and skipped; a library that is not a plugin is skipped
// silently. Unless `list` is null, it receives the plugins that were found. Fails if the directory
// cannot be read.
//
// The catalogue knows plugins and their types from manifests alone, and the first use of a type
// loads its plugin. It also holds the plugins that are linked into the program or lie in the
// directories of TENON_PLUGIN_PATH. If two plugins have the same name, the first one found wins.
TN_API tn_status tn_runtime_scan(tn_runtime* runtime, const char* directory,
                                 const tn_plugin* const** list, tn_error** error) TN_NOEXCEPT;

// Lists the plugins that are loaded or in the catalogue, sorted by name. Here and in
// tn_runtime_scan, the plugins are borrowed from the runtime; free the list with tn_list_free.
TN_API tn_status tn_runtime_plugins(tn_runtime* runtime, const tn_plugin* const** list,
                                    tn_error** error) TN_NOEXCEPT;

// Finds a plugin that is loaded or in the catalogue, without loading it.
TN_API tn_status tn_runtime_plugin(tn_runtime* runtime, const char* name, tn_plugin** plugin,
                                   tn_error** error) TN_NOEXCEPT;

TN_API tn_plugin* tn_plugin_retain(const tn_plugin* plugin) TN_NOEXCEPT;
TN_API void tn_plugin_release(tn_plugin* plugin) TN_NOEXCEPT; // Retain and release ignore null.

// Returns the plugin's name. The text lives as long as the handle.
TN_API const char* tn_plugin_name(const tn_plugin* plugin) TN_NOEXCEPT;

TN_API bool tn_plugin_is_loaded(const tn_plugin* plugin) TN_NOEXCEPT;

// Returns a number that changes whenever the plugin is loaded, reloaded or unloaded. Since ABI 1.1.
TN_API uint64_t tn_plugin_revision(const tn_plugin* plugin) TN_NOEXCEPT;

// These give the plugin's version and path, as owned strings. They describe the loaded code, or
// else the catalogue's entry, or else the code that was loaded last. A plugin that is linked into
// the program has an empty path.
TN_API tn_status tn_plugin_version(const tn_plugin* plugin, tn_value* version,
                                   tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_plugin_path(const tn_plugin* plugin, tn_value* path,
                                tn_error** error) TN_NOEXCEPT;

// These do what tn_runtime_type and tn_runtime_types do, but only among this plugin's types.
TN_API tn_status tn_plugin_type(const tn_plugin* plugin, const char* name, const tn_type** type,
                                tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_plugin_types(const tn_plugin* plugin, const tn_type* const** list,
                                 tn_error** error) TN_NOEXCEPT;

// Replaces the plugin's code with the file at `path` or, if `path` is null, at the path that last
// loaded. Waits up to `timeout_ns` for running calls, queued work and holds: zero means the default
// of five seconds, and a negative timeout means not to wait. The hooks run on this thread, or on
// the main queue's thread if an object has that queue. On failure, everything continues with the
// old code. `report` may be null.
//
// Returns TN_TIMED_OUT if the wait runs out, and TN_WRONG_STATE if the plugin is not loaded, is
// linked into the program, or is running on this thread.
TN_API tn_status tn_plugin_reload(tn_plugin* plugin, const char* path, int64_t timeout_ns,
                                  tn_report** report, tn_error** error) TN_NOEXCEPT;

// Names one of the plugins that tn_runtime_reload replaces together, and its new file. If `path` is
// null, the plugin is reloaded from the path that it was last loaded from.
typedef struct tn_replacement {
    tn_plugin* plugin;
    const char* path;
} tn_replacement;

// Does what tn_plugin_reload does for several plugins of the runtime at once: either all are
// replaced or none. Their order does not matter. Returns TN_INVALID_ARGUMENT if `count` is zero, or
// if a plugin is listed twice or belongs to another runtime. Since ABI 1.1.
TN_API tn_status tn_runtime_reload(tn_runtime* runtime, const tn_replacement* replacements,
                                   size_t count, int64_t timeout_ns, tn_report** report,
                                   tn_error** error) TN_NOEXCEPT;

// A hold keeps a plugin's code from being replaced: a reload of the plugin waits until the hold is
// released. The struct may be moved to another address, but only one copy may be released.
typedef struct tn_hold {
    tn_plugin* plugin; // The plugin that is held, or null if the hold is empty.
    uint64_t reserved[3];
} tn_hold;

// Takes a hold, which makes reloads of the plugin wait until tn_hold_release. If a reload is
// replacing the code at this moment, first waits for that reload. Holds may nest. Returns
// TN_TIMED_OUT if a hook of that reload has not returned within the reload's timeout. Since ABI
// 1.1.
TN_API tn_status tn_plugin_hold(tn_plugin* plugin, tn_hold* hold, tn_error** error) TN_NOEXCEPT;

// Takes a hold, or returns false where tn_plugin_hold would wait. Neither this nor tn_hold_release
// blocks, locks or allocates, as long as a handle to the plugin or its runtime outlives the hold.
// Since ABI 1.1.
TN_API bool tn_plugin_try_hold(tn_plugin* plugin, tn_hold* hold) TN_NOEXCEPT;

// Releases the hold, so that it no longer delays reloads. Does nothing if `hold` is null or empty.
// Any thread may call this. Since ABI 1.1.
TN_API void tn_hold_release(tn_hold* hold) TN_NOEXCEPT;

typedef struct tn_watch_desc {
    size_t size; // sizeof(tn_watch_desc)
    // The queue on which each reload's hooks and `handler` run. If null, that is the main queue as
    // long as the program runs it, and otherwise any thread.
    tn_object* queue;
    // A function void(u32 code, str text) that receives each reload's report or error. If null,
    // the runtime's error handler gets the errors, and the reports of reloads that left objects on
    // the old code.
    tn_object* handler;
    // The timeout of each reload. As for tn_plugin_reload, zero means five seconds, and a negative
    // timeout means not to wait.
    int64_t timeout_ns;
} tn_watch_desc;

// Reloads the plugin whenever a new, completely written file appears at its current path. Watching
// ends when `source`, which is already active, is cancelled or released. Watched plugins whose
// files change at about the same time are reloaded together, and a reload that failed for a passing
// reason, such as a running call, is tried again. Returns TN_WRONG_STATE if the plugin is not
// loaded, or is linked into the program.
TN_API tn_status tn_plugin_watch(tn_plugin* plugin, const tn_watch_desc* desc, tn_object** source,
                                 tn_error** error) TN_NOEXCEPT;

// Undoes one load. Undoing the last load, unless another plugin needs this plugin, withdraws its
// types, asks its threads to stop, runs its stop hook and releases the objects that its types keep.
// The code is unmapped once nothing uses it; this function does not wait for that. `report` may be
// null. Returns TN_WRONG_STATE if the plugin is not loaded, or is loaded only because another
// plugin needs it.
TN_API tn_status tn_plugin_unload(tn_plugin* plugin, tn_report** report,
                                  tn_error** error) TN_NOEXCEPT;

// Reports what keeps each version of the plugin's code mapped, whether or not the plugin is loaded.
// If no version is mapped, tn_report_unmapped returns true for the report.
TN_API tn_status tn_plugin_holders(tn_plugin* plugin, tn_report** report,
                                   tn_error** error) TN_NOEXCEPT;

// Waits until the dynamic linker confirms that no version of the plugin's code is mapped. Returns
// false if the time runs out first.
TN_API bool tn_plugin_wait_unmapped(tn_plugin* plugin, int64_t timeout_ns) TN_NOEXCEPT;

TN_END_C
