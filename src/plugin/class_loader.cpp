// The C API of class loaders. A class loader has no state: it is a view of a runtime that sees only
// the types that implement one interface.
#include <algorithm>

#include <tenon/class_loader.h>

#include "base/descriptor.hpp"
#include "base/list.hpp"
#include "base/suggest.hpp"
#include "plugin/loader.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"
#include "type/hierarchy.hpp"
#include "type/unpublished.hpp"

namespace tenon::core {
namespace {

class ClassLoader {
public:
    explicit ClassLoader(const tn_class_loader* desc)
        : runtime_(require(require_descriptor(desc, "the loader").runtime, "the runtime")),
          registry_(runtime_.get<Registry>()), view_(require(desc->view, "the view")),
          manifest_(desc->manifest ? desc->manifest : "") {}

    tn_plugin& load(const char* path) const {
        Image image = read_plugin_file(runtime_, path, Image::Mapping::Copy);
        const auto is_listed = [&](const auto& each) { return lists(*each); };
        if (!manifest_.empty() && std::ranges::none_of(image.manifest.types, is_listed))
            no_such_manifest(image.manifest);
        tn_plugin& plugin = load_image(runtime_, std::move(image));
        try {
            check_types(plugin);
        } catch (...) {
            plugin.undo_load();
            throw;
        }
        return plugin;
    }

    std::vector<const tn_type*> types() const {
        runtime_.get<Discovery>().find_more();
        return seen_among(list_types(registry_, view_.interface, false));
    }

    const tn_type& find(const char* name) const {
        std::vector<const tn_type*> found = seen_among(registry_.namesakes(name));
        if (found.empty() && runtime_.get<Discovery>().find_more())
            found = seen_among(registry_.namesakes(name));
        // If any of the matching types is loaded, ignore those that are only in the catalogue.
        const auto is_unloaded = [](const tn_type* each) { return !is_usable(*each); };
        if (!std::ranges::all_of(found, is_unloaded)) std::erase_if(found, is_unloaded);
        if (found.size() > 1) fail_ambiguous(name, found, "ask the plugin that you mean for it");
        if (!found.empty()) return *found.front();
        std::vector<std::string_view> known;
        for (const tn_type* each : types()) known.push_back(each->name);
        fail(TN_NOT_FOUND, "there is no type {} that {}{}", name, wanted(), suggest(name, known));
    }

private:
    bool lists(const Definition& type) const {
        return manifest_.empty() || std::ranges::count(type.manifests, find_quark(manifest_)) > 0;
    }

    std::vector<const tn_type*> seen_among(std::vector<const tn_type*> types) const {
        std::erase_if(types, [&](const tn_type* each) {
            if (!type_is(*each, view_.interface)) return true;
            const std::shared_ptr<const Definition> type = definition_of(*each);
            return type->is_interface() || (type->traits & TN_TRAIT_ABSTRACT) || !lists(*type);
        });
        return types;
    }

    // Fails unless the plugin has types that this loader accepts, and their methods match the
    // caller's declaration of the interface, `view_`. No binding is created, since a binding would
    // keep a reload from changing the interface.
    void check_types(const tn_plugin& plugin) const {
        const std::vector<const tn_type*> seen = seen_among(list_types_of(registry_, plugin.name));
        if (seen.empty()) fail(TN_MISMATCH, "it has no type that {}", wanted());
        for (const tn_type* each : seen) {
            const Entry entry(enter_class(*each));
            const Layout& layout = build(Class::of(entry));
            view_.match(layout, layout.level());
        }
    }

    std::string wanted() const {
        return fmt::format("implements {}{}{}", text_of(view_.interface),
                           manifest_.empty() ? "" : " in the manifest ", manifest_);
    }

    [[noreturn]] void no_such_manifest(const Manifest& of) const {
        std::vector<std::string_view> known;
        for (const auto& type : of.types)
            for (const tn_quark each : type->manifests) known.push_back(text_of(each));
        fail(TN_NOT_FOUND, "it has no manifest named {}{}", manifest_, suggest(manifest_, known));
    }

    tn_runtime& runtime_;
    Registry& registry_;
    const tn_view& view_;
    std::string_view manifest_;
};

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_class_loader_load(const tn_class_loader* loader, const char* path, tn_plugin** plugin,
                               tn_error** error) noexcept {
    return guard(error, [&] {
        const ClassLoader checked(loader);
        load_for_caller(path, plugin, [&]() -> tn_plugin& { return checked.load(path); });
    });
}

tn_status tn_class_loader_types(const tn_class_loader* loader, const tn_type* const** list,
                                tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        *list = make_list(ClassLoader(loader).types());
    });
}

tn_status tn_class_loader_type(const tn_class_loader* loader, const char* name,
                               const tn_type** type, tn_error** error) noexcept {
    return guard(error, [&] {
        require(type, "the type") = &ClassLoader(loader).find(&require(name, "the name"));
    });
}
