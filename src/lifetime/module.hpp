// Each plugin has one static tn_module, and passes its address to say which binary a piece of code
// lies in. Code outside any plugin passes null.
#pragma once

#include <tenon/export.h>

#include "lifetime/owner.hpp"

namespace tenon::core {

// Guards the lists in every module. It is constant-initialised, because a host's static
// initialisers may run before this library's.
extern TN_HIDDEN constinit Mutex modules_mutex;

// This is how the library uses the reserved words of a tn_module.
struct __attribute__((may_alias)) Module {
    // A function that the plugin gave to atexit, or the destructor of one of its statics.
    struct ExitFunction {
        void (*function)(void*);
        void* argument;
        ExitFunction* earlier;
    };

    static Module& from(tn_module& module) noexcept { return reinterpret_cast<Module&>(module); }

    // It is null until the loader has opened the plugin, and for a plugin linked into the program.
    Owner* owner;

    // Static initialisers queue the binary's exports in this list.
    tn_export* first_export TENON_GUARDED_BY(modules_mutex);
    tn_export* last_export TENON_GUARDED_BY(modules_mutex);

    // The latest exit function comes first. `earlier` links the modules that have exit functions.
    ExitFunction* exit_functions TENON_GUARDED_BY(modules_mutex);
    Module* earlier TENON_GUARDED_BY(modules_mutex);
};

static_assert(sizeof(Module) <= sizeof(tn_module));

// Returns the owner of `code`, which lies in `module`. Fails if that owner has been closed. If
// `module` is null, the library that contains `code` is kept mapped for ever.
Owner& owner_of_code(tn_module* module, tn_fn code);

} // namespace tenon::core
