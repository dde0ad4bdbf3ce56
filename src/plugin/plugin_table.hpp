// A runtime's plugins, by name. An entry is made for any name that is mentioned, and is never
// removed.
#pragma once

#include <map>

#include "plugin/plugin.hpp"

namespace tenon::core {

class PluginTable final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::PluginTable;
    using Service::Service;

    // Returns the entry for that name, whether or not such a plugin exists.
    tn_plugin& named(const std::string& name);

    std::vector<tn_plugin*> all(); // They are sorted by name.

    // Returns the plugins that are loaded or in the catalogue, sorted by name.
    std::vector<const tn_plugin*> available();

    // Fails, suggesting similar names, unless the plugin is loaded or in the catalogue.
    tn_plugin& find_available(const std::string& name);

    // Unloads every plugin, and refuses new ones.
    void close() noexcept;

private:
    using Plugins = std::map<std::string, tn_plugin>;

    Mutex mutex_;
    Plugins plugins_ TENON_GUARDED_BY(mutex_);
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::core
