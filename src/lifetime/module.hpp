// Each plugin has one static tn_module, and passes its address to say which binary a piece of code
// lies in. Code outside any plugin passes null.
#pragma once

#include <cstring>

#include <tenon/export.h>

#include "lifetime/owner.hpp"

namespace tenon::core {

// Guards the lists of exports and exit functions in every Module. It is constant-initialised,
// because a host's static initialisers may run before this library's.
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

    // Returns true for the `&tn_this_module` of a host. That is null, except where the linker gold
    // has made it the address at which the binary begins, with its ELF header.
    static bool is_of_host(const tn_module* module) noexcept {
        return !module || std::memcmp(module, "\177ELF\2\1\1", 7) == 0;
    }

    // The loaded plugin that this module belongs to. It is null until the loader has opened the
    // plugin, and always for a plugin that is linked into the program.
    Owner* owner;

    // Static initialisers queue the binary's exports in this list.
    tn_export* first_export TENON_GUARDED_BY(modules_mutex);
    tn_export* last_export TENON_GUARDED_BY(modules_mutex);

    // `exit_functions` lists this module's exit functions, newest first. The modules that have any
    // form a list of their own, in which `earlier` points to the next module.
    ExitFunction* exit_functions TENON_GUARDED_BY(modules_mutex);
    Module* earlier TENON_GUARDED_BY(modules_mutex);
};

static_assert(sizeof(Module) <= sizeof(tn_module));

// Returns the Owner, a loaded plugin or the host, of the function `code` in the binary `module`.
// Fails if that plugin's code has been closed. A null `module` means the host, and the library that
// contains `code` is then kept mapped for ever.
Owner& owner_of_code(tn_module* module, tn_fn code);

} // namespace tenon::core
