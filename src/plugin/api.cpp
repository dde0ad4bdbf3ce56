// The C API for loading, finding, examining and unloading plugins.
#include "base/descriptor.hpp"
#include "base/list.hpp"
#include "call/helper.hpp"
#include "plugin/catalogue.hpp"
#include "plugin/loader.hpp"
#include "plugin/plugin_table.hpp"
#include "type/hierarchy.hpp"

using namespace tenon::core;

namespace {

// Calls `change`, which acts on `plugin` and returns a report, and stores the report in `*report`
// unless `report` is null. An error's message begins "cannot <verb> <plugin's name>".
template <class Change>
tn_status report_on(const char* verb, tn_plugin* plugin, tn_report** report, tn_error** error,
                    Change change) noexcept {
    return guard(error, [&] {
        // `change` may run code that releases the caller's handle to the plugin, which may be all
        // that keeps the runtime alive.
        const SharedPtr<tn_runtime> keep(&require(plugin, "the plugin").runtime);
        std::unique_ptr<tn_report> made =
            explain([&] { return fmt::format("cannot {} {}", verb, plugin->name); }, change);
        if (report) *report = made.release();
    });
}

tn_status give_origin_field(const tn_plugin* plugin, std::string Origin::* field, tn_value* text,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(text, "the text");
        *text = OwnedValue::string(require(plugin, "the plugin").origin().*field).detach();
    });
}

tn_plugin& find_plugin(const tn_runtime* runtime, const char* name) {
    Catalogue& catalogue = service_of<Catalogue>(runtime);
    require_name(name, "the name");
    catalogue.update();
    return runtime->get<PluginTable>().find_available(name);
}

} // namespace

tn_status tn_runtime_load(tn_runtime* runtime, const char* path, uint32_t flags, tn_plugin** plugin,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(runtime, "the runtime");
        const auto mapping =
            flags & TN_LOAD_IN_PLACE ? Image::Mapping::InPlace : Image::Mapping::Copy;
        load_for_caller(path, plugin, [&]() -> tn_plugin& {
            Image image = read_plugin_file(*runtime, path, mapping);
            image.must_stay_mapped = (flags & TN_LOAD_STAY_MAPPED) != 0;
            return load_image(*runtime, std::move(image));
        });
    });
}

tn_status tn_runtime_require(tn_runtime* runtime, const char* name, const char* versions,
                             tn_plugin** plugin, tn_error** error) noexcept {
    return guard(error, [&] {
        const VersionRange range(versions ? versions : "");
        tn_plugin& found = find_plugin(runtime, name);
        explain(
            [&] {
                return fmt::format("cannot load {}{}{}", name, range.text().empty() ? "" : " ",
                                   range.text());
            },
            [&] { require_plugin(found, range); });
        if (plugin) *plugin = tn_plugin_retain(&found);
    });
}

tn_status tn_runtime_scan(tn_runtime* runtime, const char* directory, const tn_plugin* const** list,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        const std::vector<const tn_plugin*> found =
            service_of<Catalogue>(runtime).scan(require_name(directory, "the directory"));
        if (list) *list = make_list(found);
    });
}

tn_status tn_runtime_plugins(tn_runtime* runtime, const tn_plugin* const** list,
                             tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        service_of<Catalogue>(runtime).update();
        *list = make_list(runtime->get<PluginTable>().available());
    });
}

tn_status tn_runtime_plugin(tn_runtime* runtime, const char* name, tn_plugin** plugin,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(plugin, "the plugin");
        *plugin = tn_plugin_retain(&find_plugin(runtime, name));
    });
}

const char* tn_plugin_name(const tn_plugin* plugin) noexcept {
    return plugin ? plugin->name.c_str() : "";
}

bool tn_plugin_is_loaded(const tn_plugin* plugin) noexcept { return plugin && plugin->is_loaded(); }

uint64_t tn_plugin_revision(const tn_plugin* plugin) noexcept {
    return plugin ? plugin->revision() : 0;
}

tn_status tn_plugin_version(const tn_plugin* plugin, tn_value* version, tn_error** error) noexcept {
    return give_origin_field(plugin, &Origin::version, version, error);
}

tn_status tn_plugin_path(const tn_plugin* plugin, tn_value* path, tn_error** error) noexcept {
    return give_origin_field(plugin, &Origin::path, path, error);
}

tn_status tn_plugin_type(const tn_plugin* plugin, const char* name, const tn_type** type,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        require(plugin, "the plugin");
        require(type, "the type") =
            &plugin->runtime.get<Registry>().search(&require(name, "the name"), plugin->name);
    });
}

tn_status tn_plugin_types(const tn_plugin* plugin, const tn_type* const** list,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        const Registry& registry = require(plugin, "the plugin").runtime.get<Registry>();
        *list = make_list(list_types_of(registry, plugin->name));
    });
}

tn_status tn_plugin_unload(tn_plugin* plugin, tn_report** report, tn_error** error) noexcept {
    return report_on("unload", plugin, report, error, [&] { return plugin->unload(); });
}

tn_status tn_plugin_holders(tn_plugin* plugin, tn_report** report, tn_error** error) noexcept {
    return report_on("examine", plugin, report, error, [&] { return plugin->holders(); });
}

bool tn_plugin_wait_unmapped(tn_plugin* plugin, int64_t timeout_ns) noexcept {
    bool unmapped = false;
    guard(nullptr, [&] {
        unmapped =
            require(plugin, "the plugin").generations.wait_until_none(deadline_after(timeout_ns));
    });
    return unmapped;
}

tn_status tn_plugin_helper(const tn_plugin* plugin, const char* name, const char* signature,
                           tn_helper** helper, tn_error** error) noexcept {
    return guard(error, [&] {
        require(helper, "the helper");
        require(plugin, "the plugin");
        *helper = find_helper(plugin->runtime, plugin->name, name, signature);
    });
}
