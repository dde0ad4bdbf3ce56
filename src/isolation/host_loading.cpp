// Loads a plugin as an isolated one, in the host.
#include "isolation/host.hpp"
#include "plugin/loader.hpp"
#include "plugin/needed_plugins.hpp"
#include "plugin/plugin_table.hpp"

namespace tenon::core {

void load_isolated(tn_runtime& runtime, const char* path, bridge::Launcher launcher,
                   tn_plugin** plugin) {
    load_for_caller(path, plugin, [&]() -> tn_plugin& {
        Image image = read_plugin_file(runtime, path, Image::Mapping::Copy);
        image.isolation = std::make_shared<const Isolation>(Isolation{std::move(launcher)});
        image.supplier =
            std::make_shared<NeededPlugins>(runtime.get<PluginTable>().named(image.manifest.name));
        return load_image(runtime, std::move(image));
    });
}

} // namespace tenon::core
