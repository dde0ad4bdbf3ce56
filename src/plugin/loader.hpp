// Loading a plugin, from a file or from the catalogue, after the plugins that it needs.
#pragma once

#include "plugin/plugin.hpp"
#include "type/discovery.hpp"

namespace tenon::core {

// Reads and checks the file that a user has asked to load. This runs none of its code.
Image read_plugin_file(const tn_runtime& runtime, const char* path, Image::Mapping mapping);

// Loads the plugin in `image`. If it is already loaded from the same file, this only raises its
// count of loads, each of which needs an unload.
tn_plugin& load_image(const tn_runtime& runtime, Image image);

// Loads the plugin from the catalogue, or raises its count of loads if it is already loaded. Fails
// unless its version is in `versions`.
void require_plugin(tn_plugin& plugin, const VersionRange& versions);

// Loads the plugins that new code of `plugin` needs. They stay loaded while the result exists. If a
// needed plugin is in `together`, it is being replaced in the same reload, and so only its new
// version must be in the range that `manifest` asks for.
Dependencies load_dependencies(tn_plugin& plugin, const Manifest& manifest,
                               const std::vector<tn_plugin*>& together);

// Loads plugins when their types or helpers are first used.
class OnDemandLoader final : public Discovery {
public:
    using Discovery::Discovery;

    bool find_more() override;
    void load(const std::string& plugin, std::string_view wanted) override;
};

// Runs `load`, which returns a plugin, and names the path in its errors. Unless `result` is null,
// it gets a handle to the plugin.
template <class Load> void load_for_caller(const char* path, tn_plugin** result, Load load) {
    require(path, "the path");
    tn_plugin& loaded =
        explain([&] { return fmt::format("cannot load {}", *path ? path : "\"\""); }, load);
    if (result) *result = tn_plugin_retain(&loaded);
}

} // namespace tenon::core
