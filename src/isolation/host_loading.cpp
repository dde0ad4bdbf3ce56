// Loads a plugin as an isolated one, in the host.
#include "isolation/host.hpp"
#include "plugin/loader.hpp"
#include "plugin/plugin_table.hpp"

namespace tenon::core {

void load_isolated(tn_runtime& runtime, const char* path, bridge::Launcher launcher,
                   tn_plugin** plugin) {
    load_for_caller(path, plugin, [&]() -> tn_plugin& {
        Image image = read_plugin_file(runtime, path, Image::Mapping::Copy);
        const auto other_plugins = [&runtime, own = image.manifest.name] {
            std::vector<std::string> paths;
            for (const tn_plugin* each : runtime.get<PluginTable>().available())
                if (Origin origin = each->origin(); !origin.linked && each->name != own)
                    paths.push_back(std::move(origin.path));
            return paths;
        };
        image.isolation =
            std::make_shared<const Isolation>(Isolation{std::move(launcher), other_plugins});
        return load_image(runtime, std::move(image));
    });
}

} // namespace tenon::core
