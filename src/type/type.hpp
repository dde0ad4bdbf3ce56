// A type is a name within one plugin or the host. Its handle stays the same across unloads and
// reloads, and leads to whichever class now serves it.
#pragma once

#include <list>
#include <map>

#include <tenon/type.h>

#include "lifetime/arena.hpp"
#include "lifetime/runtime.hpp"
#include "type/definition.hpp"

namespace tenon::core {

// Guards the registries of all runtimes, and the fields of tn_type that describe a type. Creating
// an object and finding a loaded type by name do not take this mutex.
extern TN_HIDDEN constinit Mutex types_mutex;

} // namespace tenon::core

struct tn_type : tn_cast_key {
    using Definition = tenon::core::Definition;

    tn_type(tn_runtime& of, tn_quark named, std::string_view from)
        : tn_cast_key{}, runtime(of), quark(named), name(tenon::core::text_of(named)),
          plugin(from) {}

    // Returns whether a scan has found the type in a plugin that is not loaded, so that the type's
    // first use would load that plugin.
    bool is_offered() const noexcept TENON_REQUIRES(tenon::core::types_mutex) {
        return offered && !is_plugin_loaded;
    }

    // This is the class that new objects come from, or null while the type is not loaded. The class
    // may be freed at any moment, so reach it through enter_class().
    std::atomic<tenon::core::Arena*> current = nullptr;

    tn_runtime& runtime;
    const tn_quark quark;
    const std::string& name;
    const std::string plugin; // The name of the type's plugin, or empty for a type of the host.
    std::uint32_t id = 0;
    bool is_listed = true; // See Definition::unlisted.
    std::atomic<bool> is_interface = false;

    // The remaining fields describe the type without its class being built or its plugin loaded.

    // The type's latest definition, from its loaded code or from a scanned plugin's manifest.
    std::shared_ptr<const Definition> definition TENON_GUARDED_BY(tenon::core::types_mutex);

    // The definition that a scan has read from the plugin's manifest, or null.
    std::shared_ptr<const Definition> offered TENON_GUARDED_BY(tenon::core::types_mutex);
    bool is_plugin_loaded TENON_GUARDED_BY(tenon::core::types_mutex) = false;

    // The parent type. It is null until the class is built, which resolves the parent's name.
    const tn_type* parent TENON_GUARDED_BY(tenon::core::types_mutex) = nullptr;
    std::list<tn_quark> added_interfaces TENON_GUARDED_BY(tenon::core::types_mutex);

    // Holds the values that users attach with tn_type_set_data.
    using Data = std::map<tn_quark, tenon::core::OwnedValue>;
    mutable Data data TENON_GUARDED_BY(tenon::core::types_mutex);
};
