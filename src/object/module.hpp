// What a binary's static initialisers leave for a runtime: its exports and its exit functions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tenon/export.h>

#include "base/failure.hpp"
#include "object/definition.hpp"

namespace tenon::core {

class Owner;

using Definitions = std::vector<std::shared_ptr<const Definition>>;

// The runtime's reading of a tn_module.
struct __attribute__((may_alias)) Module {
    struct ExitFunction;

    static Module& from(tn_module& module) noexcept { return reinterpret_cast<Module&>(module); }

    // Stands for every binary that is not a plugin.
    static Module& host() noexcept;

    // The export queued after `previous`, or the first one; null at the end.
    const tn_export* next_export(const tn_export* previous) const noexcept;

    Owner* owner;
    tn_export* first_export;
    tn_export* last_export;
    ExitFunction* exit_functions;
};

static_assert(sizeof(Module) <= sizeof(tn_module));

// Adds the export's types to `definitions`. `origin` names the binary in error messages.
void run_export(const tn_export& entry, std::string_view origin, Definitions& definitions);

} // namespace tenon::core
