// An export is a function that registers types, helpers or hooks. A binary's static initialisers
// only queue its exports, because no runtime may exist yet. Each runtime runs them later.
#pragma once

#include <array>
#include <vector>

#include "lifetime/module.hpp"
#include "type/class.hpp"

namespace tenon::core {

using PluginHook = void (*)();
using PluginHooks = std::array<PluginHook, TN_HOOK_SHUTDOWN + 1>;

// Returns the module that holds the exports of every binary that is not a plugin.
Module& host_module() noexcept;

// Returns the module's exports that were queued after `last`, or all if that is null, in the order
// in which they must run. It then sets `last` to the module's latest export.
std::vector<const tn_export*> exports_after(const Module& module, const tn_export*& last);

// Runs the export `entry` inside the gate of `registrar.owner`, and collects what it registers in
// `registrar`. Throws the first error that the export has caused.
void run_export(const tn_export& entry, tn_registrar& registrar);

// Creates a class in `owner` for each definition, and returns the classes. They do not serve their
// types until Registry::publish() has been called.
std::vector<Class*> add_classes(Owner& owner, const Definitions& definitions);

} // namespace tenon::core

// Collects what one run of an export registers.
struct tn_registrar {
    tenon::core::Owner& owner;
    std::string_view origin;               // It names the binary in error messages.
    tenon::core::Definitions& definitions; // The export's types are appended to it.
    tenon::core::PluginHooks* hooks;       // It is null for the host, which has no hooks.

    // If an export of the host runs out of memory, it is run again later, and must skip the helpers
    // that it has added already. `helpers_added` counts the helpers added by all runs so far, and
    // `helpers_seen` counts those that the current run has asked to add.
    std::size_t helpers_added = 0;
    std::size_t helpers_seen = 0;
    tn_error* first_error = nullptr;
    tenon::core::Definitions* statics = nullptr; // It is null for the host, which is not reloaded.
};
