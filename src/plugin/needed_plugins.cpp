#include "plugin/needed_plugins.hpp"

#include "plugin/catalogue.hpp"
#include "plugin/plugin_table.hpp"

namespace tenon::core {

SealedPlugin::SealedPlugin(const Image& image, std::string_view bytes)
    : origin(image.origin), name(image.manifest.name), manifest(image.manifest.text),
      file(File::sealed(bytes, image.label)) {}

NeededPlugins::NeededPlugins(const NeededPlugins& earlier,
                             const std::vector<SharedSealedPlugin>& incoming)
    : user_(earlier.user_) {
    for (const SharedSealedPlugin& each : incoming) incoming_.emplace(each->name, each);
    const Lock lock(earlier.mutex_);
    inherited_ = earlier.handed_out_;
}

SharedSealedPlugin NeededPlugins::handed_out(const std::string& name) const {
    const Lock lock(mutex_);
    const auto found = handed_out_.find(name);
    return found != handed_out_.end() ? found->second : nullptr;
}

// Returns the code that takes precedence over what the host has loaded, or null.
SharedSealedPlugin NeededPlugins::settled_code(const std::string& name) const {
    if (SharedSealedPlugin code = handed_out(name)) return code;
    const auto found = incoming_.find(name);
    return found != incoming_.end() ? found->second.lock() : nullptr;
}

SharedSealedPlugin NeededPlugins::inherited_code(const std::string& name) const {
    const Lock lock(mutex_);
    const auto found = inherited_.find(name);
    return found != inherited_.end() ? found->second : nullptr;
}

// A file is read only if neither the host nor an earlier process has loaded the plugin.
SharedSealedPlugin NeededPlugins::choose_code(const tn_plugin& plugin) const {
    if (SharedSealedPlugin code = settled_code(plugin.name)) return code;
    // If another thread has closed the generation meanwhile, the plugin has a newer one or none.
    while (const SharedPtr<Generation> loaded = plugin.current()) {
        if (loaded->image().origin.linked)
            fail(TN_NOT_FOUND, "it is linked into the host, so a child process cannot load it");
        if (const std::optional<std::string> bytes = loaded->original_bytes())
            return std::make_shared<const SealedPlugin>(loaded->image(), *bytes);
    }
    if (SharedSealedPlugin code = inherited_code(plugin.name)) return code;
    const std::optional<Origin> offer = plugin.offer();
    if (!offer || offer->linked) fail(TN_NOT_FOUND, "it is neither loaded nor in the catalogue");
    const Image image = Image::read(*offer);
    if (image.manifest.name != plugin.name)
        fail(TN_MISMATCH, "it is now another plugin, {}", image.manifest.name);
    return std::make_shared<const SealedPlugin>(image, image.bytes);
}

// Each entry describes the code that choose_code() would give now. An entry has no manifest if that
// code is a file that nobody has loaded, and the child then reads the manifest from the file.
std::vector<OwnedValue> NeededPlugins::list_for_new_process() {
    {
        const Lock lock(mutex_);
        asked_for_.clear();
    }
    user_.runtime.get<Catalogue>().update();
    std::vector<OwnedValue> list;
    const auto add = [&](const Origin& origin, const std::string& manifest) {
        if (!origin.linked)
            list.push_back(MapBuilder().add("path", origin.path).add("manifest", manifest).build());
    };
    for (const tn_plugin* each : user_.runtime.get<PluginTable>().all()) {
        if (each == &user_) continue;
        const SharedPtr<Generation> loaded = each->current();
        SharedSealedPlugin code = settled_code(each->name);
        if (!code && !loaded) code = inherited_code(each->name);
        if (code)
            add(code->origin, code->manifest);
        else if (loaded)
            add(loaded->image().origin, loaded->image().manifest.text);
        else if (const std::optional<Origin> offer = each->offer())
            add(*offer, {});
    }
    return list;
}

OwnedValue NeededPlugins::hand_out(const std::string& name) {
    // A process asks twice only if it has failed to load the plugin or has unloaded it, so it is
    // not tied to the code that it got then.
    if (const Lock lock(mutex_); !asked_for_.insert(name).second) {
        handed_out_.erase(name);
        inherited_.erase(name);
    }
    tn_plugin& plugin = user_.runtime.get<PluginTable>().named(name);
    plugin.add_isolated_user(user_);
    SharedSealedPlugin code = choose_code(plugin);
    {
        const Lock lock(mutex_);
        code = handed_out_.try_emplace(name, code).first->second;
    }
    const FileStamp& stamp = code->origin.stamp;
    return MapBuilder()
        .add("path", code->origin.path)
        .add("device", tn_value_uint(stamp.device))
        .add("inode", tn_value_uint(stamp.inode))
        .add("modified", tn_value_int(stamp.modified_ns))
        .add("bytes", code->file.read(code->file.stamp()))
        .build();
}

} // namespace tenon::core
