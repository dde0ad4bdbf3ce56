// Exporting types from a plugin or a host. The macros of define.h write all of this for you.
#pragma once

#include <tenon/member.h>

TN_BEGIN_C

// Where an export puts its types. Valid only while the export runs.
typedef struct tn_registrar tn_registrar;

// Copies `desc`. A refused descriptor fails the load or, in a host, the call that takes it in:
// tn_runtime_new, or the next load or failing look-up.
TN_API void tn_registrar_add(tn_registrar* registrar, const tn_type_desc* desc) TN_NOEXCEPT;

// A plugin's own hooks. Each runs once for each generation; in a reload, the new one's init comes
// before the old one's stop. Unless init has succeeded, the others do not run. What those raise
// goes to the runtime's error handler.
typedef enum tn_hook {
    TN_HOOK_INIT = 0, // Before its names are published; it alone sees them. Raising fails the load.
    TN_HOOK_STOP = 1, // Its names have been withdrawn. The place to release what statics hold.
    TN_HOOK_SHUTDOWN = 2, // Its last holder has gone, on any thread. It can no longer make objects,
                          // functions or tasks of its own.
    TN_HOOK_MAX = 0x7fffffff
} tn_hook;

// Refused in a host, and for a hook that the plugin has already.
TN_API void tn_registrar_add_hook(tn_registrar* registrar, tn_hook hook,
                                  void (*function)(void)) TN_NOEXCEPT;

// The phase in which the macros export types. Any other number is a phase too.
#define TN_PHASE_TYPES 0

// Static storage for one export. Each runtime that takes in the binary runs it once: lower phases
// first, and within a phase in the order of queueing. It may raise, and may use the runtime that
// tn_runtime_current gives. A host's types can be found as soon as their export has returned, and
// a plugin's when all its exports have.
typedef struct tn_export {
    size_t size; // sizeof(tn_export)
    void (*run)(tn_registrar* registrar);
    int32_t phase;
    struct tn_export* next; // Null at first; the runtime's afterwards.
} tn_export;

// Static storage that stands for one plugin binary. Zero at first; the runtime's afterwards.
typedef struct tn_module {
    void* reserved[8];
} tn_module;

// A plugin defines this, and returns its address from tn_plugin_entry. In a host the address is
// null. Pass `&tn_this_module` wherever a function asks which binary some code lies in.
extern TN_HIDDEN __attribute__((weak)) tn_module tn_this_module;
__attribute__((visibility("default"))) tn_module* tn_plugin_entry(void);

// For static initialisers: keeps `entry` itself, and runs nothing. A host's library that exports a
// type is never unmapped.
TN_API void tn_export_queue(tn_module* module, tn_export* entry) TN_NOEXCEPT;

TN_END_C
