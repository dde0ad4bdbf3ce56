#include "plugin/plugin_table.hpp"

#include "base/suggest.hpp"

namespace tenon::core {

tn_plugin& PluginTable::named(const std::string& name) {
    const Lock lock(mutex_);
    if (is_closed_) fail_runtime_closed();
    return plugins_.try_emplace(name, runtime, name).first->second;
}

std::vector<tn_plugin*> PluginTable::all() {
    std::vector<tn_plugin*> found;
    const Lock lock(mutex_);
    for (auto& [name, plugin] : plugins_) found.push_back(&plugin);
    return found;
}

std::vector<const tn_plugin*> PluginTable::available() {
    std::vector<const tn_plugin*> known;
    const Lock lock(mutex_);
    for (const auto& [name, plugin] : plugins_)
        if (!is_closed_ && (plugin.is_loaded() || plugin.offer())) known.push_back(&plugin);
    return known;
}

tn_plugin& PluginTable::find_available(const std::string& name) {
    {
        const Lock lock(mutex_);
        if (is_closed_) fail_runtime_closed();
        const auto found = plugins_.find(name);
        if (found != plugins_.end() && (found->second.is_loaded() || found->second.offer()))
            return found->second;
    }
    std::vector<std::string_view> known;
    for (const tn_plugin* each : available()) known.push_back(each->name);
    fail(TN_NOT_FOUND, "no plugin {} is loaded or in the catalogue{}", name, suggest(name, known));
}

// Closing a plugin runs its code, so it is done without the lock. That is safe, because the map no
// longer changes once the table is closed.
void PluginTable::close() noexcept {
    Plugins* plugins = nullptr;
    {
        const Lock lock(mutex_);
        is_closed_ = true;
        plugins = &plugins_;
    }
    for (auto& [name, plugin] : *plugins) plugin.close();
}

} // namespace tenon::core
