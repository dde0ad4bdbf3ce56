// What a binary's static initialisers leave for a runtime: its exports and its exit functions.
#pragma once

#include <array>
#include <atomic>
#include <string_view>
#include <vector>

#include <tenon/export.h>

#include "object/types/definition.hpp"

namespace tenon::core {

class Owner;

using PluginHook = void (*)();
using PluginHooks = std::array<PluginHook, TN_HOOK_SHUTDOWN + 1>;

// The runtime's reading of a tn_module.
struct __attribute__((may_alias)) Module {
    struct ExitFunction;

    static Module& from(tn_module& module) noexcept { return reinterpret_cast<Module&>(module); }

    // Stands for every binary that is not a plugin.
    static Module& host() noexcept;

    // Those of the plugins that are linked into the program, which have records. They only grow.
    static std::vector<const Module*> linked();
    static std::size_t count_linked() noexcept;
    std::vector<std::string_view> records() const;

    // The exports queued after `last`, or all if it is null, in the order in which they run. Moves
    // `last` past them.
    std::vector<const tn_export*> exports_after(const tn_export*& last) const;

    Owner* owner;
    tn_export* first_export;
    tn_export* last_export;
    ExitFunction* exit_functions;
    Module* earlier; // Among those with exit functions.
};

static_assert(sizeof(Module) <= sizeof(tn_module));

// Runs as the process exits, before any plugin's statics are destroyed.
extern constinit std::atomic<void (*)() noexcept> before_plugins_finish;

void run_export(const tn_export& entry, tn_registrar& registrar);

} // namespace tenon::core

struct tn_registrar {
    tenon::core::Owner& owner;
    std::string_view origin;               // Names the binary in error messages.
    tenon::core::Definitions& definitions; // Gets the export's types.
    tenon::core::PluginHooks* hooks;       // A host has none.
    std::size_t helpers_added = 0;         // By this run of the export, or one that ran short.
    std::size_t helpers_seen = 0;
    tn_error* first_error = nullptr;
};
