// Defines the symbols that make a binary a plugin. For a plugin that is linked into its host, the
// build defines TN_STATIC_PLUGIN as the name of its tn_module variable, and its code counts as the
// host's.
#pragma once

#include <tenon/detail/note.h>
#include <tenon/export.h>

#ifdef TN_STATIC_PLUGIN

TN_BEGIN_C
extern TN_HIDDEN tn_module TN_STATIC_PLUGIN;
TN_END_C

#define TN_DETAIL_EXPORTING_MODULE (&TN_STATIC_PLUGIN)
#define TN_DETAIL_DEFINE_MODULE \
    TN_BEGIN_C                  \
    tn_module TN_STATIC_PLUGIN; \
    TN_END_C

// Write this macro directly after the definition of the manifest note `note`. It tells the runtime
// at start-up that the note's records belong to this plugin. Several plugins may be linked into one
// host, and the notes in the host's file do not say whose they are.
#define TN_DETAIL_ANNOUNCE(note)                                                     \
    ;                                                                                \
    __attribute__((constructor)) static void TN_DETAIL_JOIN(note, _announce)(void) { \
        tn_module_describe(&TN_STATIC_PLUGIN, note.records, note.size);              \
    }                                                                                \
    TN_STATIC_ASSERT(TN_ABI_MAJOR > 0)

#else

#define TN_DETAIL_EXPORTING_MODULE (&tn_this_module)
#define TN_DETAIL_ANNOUNCE(note)

// Defines the plugin's tn_module and entry point. If the plugin is linked with --wrap=__cxa_atexit,
// __wrap___cxa_atexit also hands the destructors of its statics to the runtime.
#define TN_DETAIL_DEFINE_MODULE                                                                \
    TN_BEGIN_C                                                                                 \
    tn_module tn_this_module;                                                                  \
    tn_module* tn_plugin_entry(void) { return &tn_this_module; }                               \
    TN_HIDDEN int __wrap___cxa_atexit(void (*function)(void*), void* argument, void* library); \
    __attribute__((used)) int __wrap___cxa_atexit(void (*function)(void*), void* argument,     \
                                                  void* library) {                             \
        (void)library;                                                                         \
        return tn_module_defer(&tn_this_module, function, argument);                           \
    }                                                                                          \
    __attribute__((destructor)) static void tn_finish_this_module(void) {                      \
        tn_module_finish(&tn_this_module);                                                     \
    }                                                                                          \
    TN_END_C

#endif
