// Describing types, and exporting them from a plugin or a host.
#pragma once

#include <tenon/value.h>

TN_BEGIN_C

// Calls `call` with dynamic arguments that already have the right form, and returns its result.
typedef tn_value (*tn_invoker)(tn_fn call, void* state, const tn_value* arguments);

// A type is a flat list of members. The comments give the fields that each kind uses.
typedef enum tn_member_kind {
    TN_MEMBER_CONSTRUCTOR = 1, // call: void(void* state), on zeroed storage. May raise.
    TN_MEMBER_DESTRUCTOR = 2,  // call: void(void* state)
    TN_MEMBER_RELOADABLE = 3,  // Objects move to the new code when the plugin reloads.
    TN_MEMBER_INTERFACE = 4,   // name. Its methods follow.
    TN_MEMBER_METHOD = 5,      // name, signature, call, invoke. Of the last interface listed.
    TN_MEMBER_OWN_METHOD = 6,  // The same, outside any interface: for dynamic calls only.
    TN_MEMBER_PROPERTY = 7,    // name, signature: the value's type. Its accessors follow.
    TN_MEMBER_GETTER = 8,      // call: T(void* state), invoke
    TN_MEMBER_SETTER = 9,      // call: void(void* state, T), invoke
    TN_MEMBER_STORED = 10      // A reload copies the last property listed.
} tn_member_kind;

// `call` is a plain C function that takes the state first. Booleans, numbers, enums and structs
// travel as themselves, and everything else as a tn_value. It may return a borrowed value that is
// still valid when it returns; the caller copies it before leaving. To fail, it calls tn_raise
// and returns zero or none; it lets no exception out. `invoke` is optional and makes dynamic calls
// faster; an accessor that has it needs no `call`.
typedef struct tn_member {
    uint32_t kind; // A tn_member_kind.
    const char* name;
    const char* signature;
    tn_fn call;
    tn_invoker invoke;
} tn_member;

typedef struct tn_type_desc {
    size_t size; // sizeof(tn_type_desc)
    const char* name;
    size_t state_size;
    size_t state_alignment;
    const tn_member* members;
    size_t member_count;
    size_t member_size; // sizeof(tn_member)
} tn_type_desc;

// Where an export puts its types. Valid only while the export runs.
typedef struct tn_registrar tn_registrar;

// Copies `desc`. A refused descriptor fails the load or, in a host, the call that takes it in:
// tn_runtime_new, or the next load or failing look-up.
TN_API void tn_registrar_add(tn_registrar* registrar, const tn_type_desc* desc) TN_NOEXCEPT;

// Static storage for one export. Each runtime that takes in the binary runs it once.
typedef struct tn_export {
    size_t size; // sizeof(tn_export)
    void (*run)(tn_registrar* registrar);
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

// For static initialisers: runs nothing. A host's library that exports a type is never unmapped.
TN_API void tn_export_queue(tn_module* module, tn_export* entry) TN_NOEXCEPT;

// A plugin's replacement for __cxa_atexit, and the call that its last finaliser makes to run the
// functions. Its statics then outlive the host's globals, which may still hold its objects.
TN_API int tn_module_defer(tn_module* module, void (*function)(void*), void* argument) TN_NOEXCEPT;
TN_API void tn_module_finish(tn_module* module) TN_NOEXCEPT;

TN_END_C
