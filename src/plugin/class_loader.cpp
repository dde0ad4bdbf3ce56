// The C API of class loaders.
#include <tenon/class_loader.h>

#include "base/descriptor.hpp"
#include "base/list.hpp"
#include "base/suggest.hpp"
#include "object/instances/create.hpp"
#include "object/types/class.hpp"
#include "plugin/runtime.hpp"

namespace tenon::core {
namespace {

class Loader {
public:
    explicit Loader(const tn_class_loader* desc)
        : runtime_(Runtime::of(require_descriptor(desc, "the loader").runtime)),
          view_(require(desc->view, "the view")), manifest_(desc->manifest ? desc->manifest : "") {}

    tn_plugin& load(const char* path) const {
        Image image = runtime_.read(path, Image::Mapping::Copy);
        const auto is_listed = [&](const auto& each) { return lists(*each); };
        if (!manifest_.empty() && std::ranges::none_of(image.manifest.types, is_listed))
            no_such_manifest(image.manifest);
        tn_plugin& plugin = runtime_.load(std::move(image));
        try {
            check_types(plugin);
        } catch (...) {
            plugin.undo_load();
            throw;
        }
        return plugin;
    }

    std::vector<const tn_type*> types() const {
        runtime_.look_around();
        return seen_among(runtime_.types(view_.interface, false));
    }

    const tn_type& find(const char* name) const {
        std::vector<const tn_type*> found = seen_among(runtime_.namesakes(name));
        if (found.empty() && runtime_.look_around()) found = seen_among(runtime_.namesakes(name));
        // As in the runtime, the catalogue counts only if no such type is loaded.
        if (std::ranges::any_of(found, &tn_type::is_usable))
            std::erase_if(found, [](const tn_type* each) { return !each->is_usable(); });
        if (found.size() > 1) fail_ambiguous(name, found, "ask the plugin that you mean for it");
        if (!found.empty()) return *found.front();
        std::vector<std::string_view> known;
        for (const tn_type* each : types()) known.push_back(each->name.name);
        fail(TN_NOT_FOUND, "there is no type {} that {}{}", name, wanted(), suggest(name, known));
    }

private:
    bool lists(const Definition& type) const {
        return manifest_.empty() || std::ranges::count(type.manifests, find_quark(manifest_)) > 0;
    }

    std::vector<const tn_type*> seen_among(std::vector<const tn_type*> types) const {
        std::erase_if(types, [&](const tn_type* each) {
            if (!runtime_.is(*each, view_.interface)) return true;
            const std::shared_ptr<const Definition> type = runtime_.definition_of(*each);
            return type->is_interface() || (type->traits & TN_TRAIT_ABSTRACT) || !lists(*type);
        });
        return types;
    }

    // Matching, unlike binding, leaves a reload free to change the interface.
    void check_types(const tn_plugin& plugin) const {
        const std::vector<const tn_type*> seen = seen_among(runtime_.types_of(plugin.name));
        if (seen.empty()) fail(TN_MISMATCH, "it has no type that {}", wanted());
        for (const tn_type* each : seen) {
            const Entry entry(enter_class(*each));
            const Layout& layout = Class::of(entry.frame().gate).build();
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

    Runtime& runtime_;
    const tn_view& view_;
    std::string_view manifest_;
};

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_class_loader_load(const tn_class_loader* loader, const char* path, tn_plugin** plugin,
                               tn_error** error) noexcept {
    return guard(error, [&] {
        const Loader checked(loader);
        hand_out(explain_load(path, [&] { return &checked.load(path); }), plugin);
    });
}

tn_status tn_class_loader_types(const tn_class_loader* loader, const tn_type* const** list,
                                tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        *list = make_list(Loader(loader).types());
    });
}

tn_status tn_class_loader_type(const tn_class_loader* loader, const char* name,
                               const tn_type** type, tn_error** error) noexcept {
    return guard(error, [&] {
        require(type, "the type") = &Loader(loader).find(&require(name, "the name"));
    });
}
