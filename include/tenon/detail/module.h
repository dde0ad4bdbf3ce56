// The symbols that make a binary a plugin.
#pragma once

#include <tenon/export.h>

// __wrap___cxa_atexit takes effect when the plugin is linked with --wrap=__cxa_atexit.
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
