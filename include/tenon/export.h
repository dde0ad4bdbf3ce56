// Exporting types from a plugin or a host. The macros of define.h call these functions for you.
#pragma once

#include <tenon/member.h>

TN_BEGIN_C

// The handle that an export function (tn_export::run) receives, and through which it adds types. It
// is valid only while that function runs.
typedef struct tn_registrar tn_registrar;

// Adds a type, copying `desc`. An invalid descriptor fails the plugin's load. In a host, the error
// is returned by whichever call ran the export. That is tn_runtime_new or, for an export that was
// queued later, the next plugin load or the next look-up of an unknown name.
TN_API void tn_registrar_add(tn_registrar* registrar, const tn_type_desc* desc) TN_NOEXCEPT;

// The hooks of a plugin as a whole. The stop and shutdown hooks run once for each time that the
// init hook has succeeded, and their errors go to the runtime's error handler. In a reload, the old
// code's stop and shutdown hooks normally run before the new code's init hook. If the reload then
// fails, the old code's init hook runs again.
typedef enum tn_hook {
    // Runs while the plugin's types are visible only to the plugin. An error fails the load.
    TN_HOOK_INIT = 0,
    // Runs when the plugin is unloaded, or a reload replaces its code. Use this hook to release any
    // objects that the plugin's static variables hold.
    TN_HOOK_STOP = 1,
    // Runs on any thread, once nothing keeps the plugin's code mapped or a reload has stopped the
    // plugin's objects. The plugin can no longer create objects, functions or tasks of its own.
    TN_HOOK_SHUTDOWN = 2,
    TN_HOOK_MAX = 0x7fffffff
} tn_hook;

// Registers a hook of the plugin. Fails in a host, or if the plugin already has that hook.
TN_API void tn_registrar_add_hook(tn_registrar* registrar, tn_hook hook,
                                  void (*function)(void)) TN_NOEXCEPT;

// The value of tn_export::phase with which the export macros add types. An export of your own may
// use any lower or higher number to run before or after them.
#define TN_PHASE_TYPES 0

// A function that a binary asks each runtime to call once; give this struct static storage. Lower
// phases run first, and exports of one phase run in the order in which they were queued. `run` may
// call tn_raise, and may use tn_runtime_current. A host's types can be found as soon as their
// export returns, and a plugin's types once all its exports have returned.
typedef struct tn_export {
    size_t size; // sizeof(tn_export)
    void (*run)(tn_registrar* registrar);
    int32_t phase;
    struct tn_export* next; // Initialise it to null, and leave it to the runtime.
} tn_export;

// Identifies one plugin binary. Give it zeroed static storage, and leave its contents to the
// runtime.
typedef struct tn_module {
    void* reserved[8];
} tn_module;

// Identifies the binary that is being compiled. Pass `&tn_this_module` to any function with a
// `module` parameter. A plugin defines the variable and returns its address from tn_plugin_entry;
// in a host, the address is null.
extern TN_HIDDEN __attribute__((weak)) tn_module tn_this_module;
__attribute__((visibility("default"))) tn_module* tn_plugin_entry(void);

// Returns the absolute path that the plugin `module` was loaded from. Unlike tn_plugin_path, this
// is right for the calling code at any time: in static initialisers, in the init hook and during a
// reload. The text lasts as long as that code. It is empty for a host, and for a plugin that is
// linked into one. Since ABI 1.1.
TN_API const char* tn_module_path(tn_module* module) TN_NOEXCEPT;

// Queues an export without running it, so a static initialiser may call this. The runtime keeps the
// pointer `entry`. If a shared library of the host, rather than a plugin, exports a type, that
// library is never unmapped.
TN_API void tn_export_queue(tn_module* module, tn_export* entry) TN_NOEXCEPT;

TN_END_C
