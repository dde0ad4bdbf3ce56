// Class loaders: a runtime's types as the users of one interface see them.
#pragma once

#include <tenon/class_loader.h>
#include <tenon/runtime.hpp>

namespace tenon {

// It sees the types, loaded or in the catalogue, that implement I and are not abstract. Any thread
// may use it. Dropping it unloads nothing.
template <class I> class ClassLoader {
public:
    // With a named manifest, it sees only the types that are in that.
    explicit ClassLoader(const Runtime& runtime, std::string manifest = {})
        : runtime_(detail::RuntimeHandle::share(runtime.handle())), manifest_(std::move(manifest)) {
    }

    // Like Runtime::load, but also throws if the plugin lacks the named manifest, has no type for
    // this loader, or has one that was built against a header that does not match.
    Plugin load(detail::Name path) const {
        const tn_class_loader loader = describe();
        tn_plugin* loaded = nullptr;
        checked(tn_class_loader_load, &loader, path.c_str(), &loaded);
        return Plugin(loaded);
    }

    // Both are sorted by name.
    std::vector<Type> types() const {
        const tn_class_loader loader = describe();
        return Type::list(tn_class_loader_types, &loader);
    }
    std::vector<Plugin> plugins() const {
        const std::vector<Type> seen = types();
        std::vector<Plugin> all = Plugin::list(tn_runtime_plugins, runtime_.get());
        std::erase_if(all, [&](const Plugin& plugin) {
            for (const Type& type : seen)
                if (type.plugin() == plugin.name()) return false;
            return true;
        });
        return all;
    }

    // These throw if none of its types has the name, or if several do.
    Type type(detail::Name name) const {
        const tn_class_loader loader = describe();
        const tn_type* found = nullptr;
        checked(tn_class_loader_type, &loader, name.c_str(), &found);
        return Type(found);
    }
    Ref<I> create(detail::Name name, const Settings& settings = {}) const {
        return type(name).template create<I>(settings);
    }
    Ref<I> singleton(detail::Name name) const { return type(name).template singleton<I>(); }

    // This gives null instead.
    Type try_type(detail::Name name) const {
        const tn_class_loader loader = describe();
        const tn_type* found = nullptr;
        tn_class_loader_type(&loader, name.c_str(), &found, nullptr);
        return Type(found);
    }

private:
    tn_class_loader describe() const {
        return {sizeof(tn_class_loader), runtime_.get(), detail::view_of<I>(), manifest_.c_str()};
    }

    detail::RuntimeHandle runtime_;
    std::string manifest_;
};

} // namespace tenon
