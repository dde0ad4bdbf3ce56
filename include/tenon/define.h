// Macros that define plugins and types in C11, and write the plugin's manifest:
//
//     TN_PLUGIN("tally", "1.0.0");
//     TN_EXPORT("demo.Tally",
//               TN_STATE(Tally)
//               TN_IMPLEMENTS("demo.Counter/1")
//               TN_METHOD("add", "i64(i64)", add)
//               TN_FIELD("count", "i64", Tally, count));
//
// Write no commas between members. member.h says what each member means.
#pragma once

#include <tenon/detail/define.h>
#include <tenon/export.h>
#include <tenon/helper.h>
#include <tenon/state.h>

// clang-format off

// Makes this binary a plugin. Write it in exactly one source file. `name` identifies the plugin.
#define TN_PLUGIN(name, version) \
    TN_DETAIL_DEFINE_MODULE \
    TN_DETAIL_NOTE(tn_plugin_note, \
                   "ABI\0" TN_DETAIL_QUOTE(TN_ABI_MAJOR) "\0" TN_DETAIL_QUOTE(TN_ABI_MINOR) \
                   "\0PLUGIN\0" name "\0" version)

// Declares that this plugin needs another, which is then loaded first. `versions` is a range such
// as ">=1.2 <2", or "" for any version.
#define TN_NEEDS(plugin, versions) \
    TN_DETAIL_NOTE(TN_DETAIL_JOIN(tn_needs_, __COUNTER__), "NEEDS\0" plugin "\0" versions)

// Promises that, once the plugin's shutdown hook has run, no thread, library or host has a pointer to its
// code or statics. Without this promise, a plugin is never unmapped if it calls another library or the
// host, or a function such as pthread_create. `tenon check` tests the promise.
#define TN_CLEANS_UP() TN_DETAIL_NOTE(tn_cleans_up_note, "CLEANS_UP\0\0")

// Asks that the plugin's code never be unmapped. It can still be unloaded and reloaded.
#define TN_STAYS_MAPPED() TN_DETAIL_NOTE(tn_stays_mapped_note, "STAYS_MAPPED\0\0")

// These register the plugin's hooks, each a `void function(void)`. tn_hook says when they run.
#define TN_PLUGIN_INIT(function)     TN_DETAIL_HOOK(tn_init_hook, TN_HOOK_INIT, function)
#define TN_PLUGIN_STOP(function)     TN_DETAIL_HOOK(tn_stop_hook, TN_HOOK_STOP, function)
#define TN_PLUGIN_SHUTDOWN(function) TN_DETAIL_HOOK(tn_shutdown_hook, TN_HOOK_SHUTDOWN, function)

// Exports a type from any source file of a plugin or a host. All its strings must be literals.
#define TN_EXPORT(name, members) TN_DETAIL_EXPORT(TN_DETAIL_JOIN(tn_export_, __COUNTER__), name, members)

// Carries a static variable of the plugin through reloads. It is stored as a TN_FIELD is.
#define TN_STATIC(signature, variable) TN_DETAIL_STATIC(TN_DETAIL_JOIN(tn_export_, __COUNTER__), signature, variable)

// Exports a helper (see helper.h) from any source file. Its strings must be literals:
//
//     TN_HELPER("demo.gcd", "u64(u64, u64) no_side_effects", gcd);
#define TN_HELPER(name, signature, function) \
    TN_DETAIL_HELPER(TN_DETAIL_JOIN(tn_export_, __COUNTER__), name, signature, function)

// Registers an initialiser, `void function(tn_registrar*)`, which each runtime calls once when it
// registers this binary's types. `phase` is a number that orders initialisers: lower phases run
// first, and the types themselves are registered in phase 0.
#define TN_INITIALISER(phase, function) TN_DETAIL_QUEUE(TN_DETAIL_JOIN(tn_export_, __COUNTER__), phase, function)

// Expands to a `const tn_type_desc*` that is valid until the end of the enclosing block. Its
// strings may be variables.
#define TN_DESCRIBE(name, members) \
    (&(const tn_type_desc){sizeof(tn_type_desc), (name), TN_DETAIL_ARRAY(members), \
                           sizeof(TN_DETAIL_ARRAY(members)) / sizeof(tn_member), sizeof(tn_member)})

#define TN_EXTENDS(name)      TN_DETAIL_PLAIN(PARENT, name, "")
#define TN_PREREQUISITE(name) TN_DETAIL_PLAIN(PREREQUISITE, name, "")
#define TN_ABSTRACT()         TN_DETAIL_PLAIN(ABSTRACT, "", "")
#define TN_FINAL()            TN_DETAIL_PLAIN(FINAL, "", "")
#define TN_RELOADABLE()       TN_DETAIL_MEMBER(RELOADABLE, "", "", .size = 1)
#define TN_SINGLETON()        TN_DETAIL_PLAIN(SINGLETON, "", "")
#define TN_IN_MANIFEST(name)  TN_DETAIL_PLAIN(MANIFEST, name, "")
#define TN_DESCRIPTION(text)  TN_DETAIL_PLAIN(DESCRIPTION, "", text)

#define TN_FUNDAMENTAL()    TN_DETAIL_PLAIN(FUNDAMENTAL, "", "")
#define TN_CLASSED()        TN_DETAIL_PLAIN(CLASSED, "", "")
#define TN_INSTANTIABLE()   TN_DETAIL_PLAIN(INSTANTIABLE, "", "")
#define TN_DERIVABLE()      TN_DETAIL_PLAIN(DERIVABLE, "", "")
#define TN_DEEP_DERIVABLE() TN_DETAIL_PLAIN(DEEP_DERIVABLE, "", "")

#define TN_STATE(Struct)   TN_DETAIL_MEMBER(STATE, "", "", .size = sizeof(Struct), .alignment = _Alignof(Struct))
#define TN_PRIVATE(Struct) TN_DETAIL_MEMBER(PRIVATE, "", "", .size = sizeof(Struct), .alignment = _Alignof(Struct))
#define TN_CLASS(Struct)   TN_DETAIL_MEMBER(CLASS, "", "", .size = sizeof(Struct))

// These register an object's hooks, each a `void function(void* state)`. The save and restore hooks
// also take a tn_saved*.
#define TN_CONSTRUCTOR(function)  TN_DETAIL_CODE(CONSTRUCTOR, "", "", function, NULL)
#define TN_ON_POST_INIT(function) TN_DETAIL_CODE(POST_INIT, "", "", function, NULL)
#define TN_ON_START(function)     TN_DETAIL_CODE(START, "", "", function, NULL)
#define TN_ON_UNPARENT(function)  TN_DETAIL_CODE(UNPARENT, "", "", function, NULL)
#define TN_ON_STOP(function)      TN_DETAIL_CODE(STOP, "", "", function, NULL)
#define TN_DESTRUCTOR(function)   TN_DETAIL_CODE(DESTRUCTOR, "", "", function, NULL)
#define TN_ON_SAVE(function)      TN_DETAIL_CODE(SAVE, "", "", function, NULL)
#define TN_ON_RESTORE(function)   TN_DETAIL_CODE(RESTORE, "", "", function, NULL)

#define TN_BASE_INIT(function, data)  TN_DETAIL_CODE(BASE_INIT, "", "", function, data)
#define TN_CLASS_INIT(function, data) TN_DETAIL_CODE(CLASS_INIT, "", "", function, data)
#define TN_CLASS_FINI(function, data) TN_DETAIL_CODE(CLASS_FINI, "", "", function, data)
#define TN_BASE_FINI(function, data)  TN_DETAIL_CODE(BASE_FINI, "", "", function, data)

#define TN_VALUE_INIT(function) TN_DETAIL_CODE(VALUE_INIT, "", "", function, NULL)
#define TN_VALUE_COPY(function) TN_DETAIL_CODE(VALUE_COPY, "", "", function, NULL)
#define TN_VALUE_FREE(function) TN_DETAIL_CODE(VALUE_FREE, "", "", function, NULL)

// A TN_METHOD belongs to the interface of the preceding TN_IMPLEMENTS. Use TN_OWN_METHOD for a
// method outside any interface. Tenon cannot check that a function matches its signature.
#define TN_IMPLEMENTS(name)                      TN_DETAIL_PLAIN(INTERFACE, name, "")
#define TN_METHOD(name, signature, function)     TN_DETAIL_CODE(METHOD, name, signature, function, NULL)
#define TN_FALLBACK(name, signature, function)   TN_DETAIL_CODE(FALLBACK, name, signature, function, NULL)
#define TN_TABLE_INIT(function, data)            TN_DETAIL_CODE(TABLE_INIT, "", "", function, data)
#define TN_TABLE_FINI(function, data)            TN_DETAIL_CODE(TABLE_FINI, "", "", function, data)
#define TN_OWN_METHOD(name, signature, function) TN_DETAIL_CODE(OWN_METHOD, name, signature, function, NULL)
#define TN_OVERRIDE(name, signature, function)   TN_DETAIL_CODE(OVERRIDE, name, signature, function, NULL)

// These describe a property. Write defaults and bounds as text: TN_RANGE("0", "10").
#define TN_PROPERTY(name, signature) TN_DETAIL_PLAIN(PROPERTY, name, signature)
#define TN_GETTER(function)          TN_DETAIL_CODE(GETTER, "", "", function, NULL)
#define TN_SETTER(function)          TN_DETAIL_CODE(SETTER, "", "", function, NULL)
#define TN_STORED()                  TN_DETAIL_PLAIN(STORED, "", "")
#define TN_DEFAULT(text)             TN_DETAIL_PLAIN(DEFAULT, "", text)
#define TN_RANGE(minimum, maximum)   TN_DETAIL_PLAIN(MINIMUM, "", minimum) TN_DETAIL_PLAIN(MAXIMUM, "", maximum)

// Declares a property that is a field of the state struct, and that a reload carries over.
#define TN_FIELD(name, signature, Struct, field) \
    TN_PROPERTY(name, signature) \
    TN_DETAIL_MEMBER(FIELD, "", "", .offset = offsetof(Struct, field), .size = sizeof(((Struct*)0)->field)) \
    TN_STORED()

// These say what a reload does with a field of the state struct that is no property. TN_CARRY
// converts its value as for TN_FIELD. TN_KEEP exchanges the old field's bytes with the new one's,
// unless the text of `Type` or its size has changed. TN_FRESH leaves the field to the constructor. A
// reloadable type must list every field, unless it has a save hook.
#define TN_CARRY(signature, Struct, field) TN_DETAIL_DATA(CARRIED, #field, signature, Struct, field)
#define TN_KEEP(Type, Struct, field)       TN_DETAIL_DATA(KEPT, #field, #Type, Struct, field)
#define TN_FRESH(Struct, field)            TN_DETAIL_DATA(FRESH, #field, "", Struct, field)

// These let a reload lose the value of a property or a field, or find it under its earlier name.
#define TN_DROPPED(name)           TN_DETAIL_PLAIN(DROPPED, name, "")
#define TN_RENAMED(old_name, name) TN_DETAIL_PLAIN(RENAMED, name, old_name)

// Declares the next argument that the TN_CONSTRUCTOR takes after the state.
#define TN_ARGUMENT(name, signature) TN_DETAIL_MEMBER(ARGUMENT, name, signature, TN_DETAIL_NEEDS_1_1)

#define TN_LINK(name, target)      TN_DETAIL_PLAIN(LINK, name, target)
#define TN_WEAK_LINK(name, target) TN_DETAIL_PLAIN(WEAK_LINK, name, target)
#define TN_LINK_CHECK(function)    TN_DETAIL_CODE(LINK_CHECK, "", "", function, NULL)

#define TN_SIGNAL(name, signature)                  TN_DETAIL_PLAIN(SIGNAL, name, signature)
#define TN_ACCUMULATOR(function)                    TN_DETAIL_CODE(ACCUMULATOR, "", "", function, NULL)
#define TN_FIRST_HANDLER(name, signature, function) TN_DETAIL_CODE(FIRST_HANDLER, name, signature, function, NULL)
#define TN_LAST_HANDLER(name, signature, function)  TN_DETAIL_CODE(LAST_HANDLER, name, signature, function, NULL)

// clang-format on
