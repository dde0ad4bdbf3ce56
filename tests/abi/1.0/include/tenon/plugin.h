// Finding, loading, reloading and unloading plugins. Any thread may call these; those that change
// one plugin take turns.
#pragma once

#include <tenon/report.h>
#include <tenon/runtime.h>

TN_BEGIN_C

// A plugin, known by its manifest's name. A handle does not keep it loaded, and releasing one
// unloads nothing.
typedef struct tn_plugin tn_plugin;

// Maps the file itself, now and in reloads: for profilers and very large files. Writing to it while
// it is mapped then crashes the process; replacing it by a rename does not.
#define TN_LOAD_IN_PLACE 1u

// Validates a private copy of the file, loads the plugins that it needs, opens the copy, runs its
// init hook and publishes its names. Loading the same file again only counts; a different or
// changed file under a loaded name is TN_ALREADY_EXISTS. `path` is never searched for. `plugin` may
// be null. error.h has the codes for a file that is refused, from TN_BAD_FILE on.
TN_API tn_status tn_runtime_load(tn_runtime* runtime, const char* path, uint32_t flags,
                                 tn_plugin** plugin, tn_error** error) TN_NOEXCEPT;

// The same for a plugin that is loaded or in the catalogue, by its name. `versions` is a range such
// as ">=1.2 <2", or null for any. TN_NOT_FOUND if there is none, and TN_MISSING_DEPENDENCY if its
// version is outside the range.
TN_API tn_status tn_runtime_require(tn_runtime* runtime, const char* name, const char* versions,
                                    tn_plugin** plugin, tn_error** error) TN_NOEXCEPT;

// The catalogue knows plugins and their types from manifests alone, and the first use of a type
// loads its plugin. It has those that are linked into the program, those in the directories of
// TENON_PLUGIN_PATH, and those of each scan. The first to have a name keeps it.
//
// This reads the directory's *.so files afresh. One that is broken goes to the runtime's error
// handler and is skipped. `list`, which may be null, gets the others' plugins. A library that is
// not a plugin is skipped in silence. Fails if the directory cannot be read.
TN_API tn_status tn_runtime_scan(tn_runtime* runtime, const char* directory,
                                 const tn_plugin* const** list, tn_error** error) TN_NOEXCEPT;

// The plugins that are loaded or in the catalogue, by name. In both lists they are borrowed from
// the runtime; free the list with tn_list_free.
TN_API tn_status tn_runtime_plugins(tn_runtime* runtime, const tn_plugin* const** list,
                                    tn_error** error) TN_NOEXCEPT;

// One of those, without loading it.
TN_API tn_status tn_runtime_plugin(tn_runtime* runtime, const char* name, tn_plugin** plugin,
                                   tn_error** error) TN_NOEXCEPT;

TN_API tn_plugin* tn_plugin_retain(const tn_plugin* plugin) TN_NOEXCEPT;
TN_API void tn_plugin_release(tn_plugin* plugin) TN_NOEXCEPT; // Both ignore null.

// Lives as long as the handle.
TN_API const char* tn_plugin_name(const tn_plugin* plugin) TN_NOEXCEPT;

TN_API bool tn_plugin_is_loaded(const tn_plugin* plugin) TN_NOEXCEPT;

// Owned strings, about the code that is loaded, or else in the catalogue, or else was loaded last.
// A plugin that is linked into the program has an empty path.
TN_API tn_status tn_plugin_version(const tn_plugin* plugin, tn_value* version,
                                   tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_plugin_path(const tn_plugin* plugin, tn_value* path,
                                tn_error** error) TN_NOEXCEPT;

// Like tn_runtime_type and tn_runtime_types, among this plugin's types only.
TN_API tn_status tn_plugin_type(const tn_plugin* plugin, const char* name, const tn_type** type,
                                tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_plugin_types(const tn_plugin* plugin, const tn_type* const** list,
                                 tn_error** error) TN_NOEXCEPT;

// Replaces the plugin's code with that at `path`, or at the last path that loaded if it is null.
// Waits up to `timeout_ns` for running calls and queued work. On failure everything goes on with
// the old code. `report` may be null. TN_TIMED_OUT if that wait is too long; TN_WRONG_STATE if the
// plugin is not loaded, is linked into the program, or is running on this thread. The hooks run on
// this thread.
TN_API tn_status tn_plugin_reload(tn_plugin* plugin, const char* path, int64_t timeout_ns,
                                  tn_report** report, tn_error** error) TN_NOEXCEPT;

typedef struct tn_watch_desc {
    size_t size;        // sizeof(tn_watch_desc)
    tn_object* queue;   // On which it reloads. Null for one of its own.
    tn_object* handler; // void(u32 code, str text): gets each report or error. May be null, and
                        // errors then go to the runtime's error handler.
    int64_t timeout_ns; // Of each reload. Zero for five seconds.
} tn_watch_desc;

// Reloads the plugin whenever its present path leads to a new, finished file, until `source` is
// cancelled or released. TN_WRONG_STATE if the plugin is not loaded, or is linked into the program.
// The source is active, and the handler runs on the queue that reloads.
TN_API tn_status tn_plugin_watch(tn_plugin* plugin, const tn_watch_desc* desc, tn_object** source,
                                 tn_error** error) TN_NOEXCEPT;

// Undoes one load. The last, unless another plugin needs this one, withdraws its names, asks its
// threads to stop, runs its stop hook and releases the objects that its types keep. Its code is
// unmapped when nothing holds it any more, which this never waits for. `report` may be null.
// TN_WRONG_STATE if it is not loaded, or is loaded only because another plugin needs it.
TN_API tn_status tn_plugin_unload(tn_plugin* plugin, tn_report** report,
                                  tn_error** error) TN_NOEXCEPT;

// What keeps each of its generations mapped, whether it is loaded or not. The report is unmapped if
// there is none.
TN_API tn_status tn_plugin_holders(tn_plugin* plugin, tn_report** report,
                                   tn_error** error) TN_NOEXCEPT;

// True once the dynamic linker confirms that no generation of the plugin is mapped. False if the
// time runs out first.
TN_API bool tn_plugin_wait_unmapped(tn_plugin* plugin, int64_t timeout_ns) TN_NOEXCEPT;

TN_END_C
