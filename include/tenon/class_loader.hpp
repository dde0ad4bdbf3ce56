// ClassLoader, which loads and lists only the types that implement one interface.
#pragma once

#include <tenon/class_loader.h>
#include <tenon/runtime.hpp>

namespace tenon {

// Selects the runtime's types that implement I and are not abstract, whether their plugins are
// loaded or have only been found by scanning a directory. Any thread may use a loader, and
// destroying it unloads nothing.
template <class I> class ClassLoader {
public:
    // Unless `manifest` is empty, it names a set of types, and the loader selects only from that
    // set. A type joins a set with TypeBuilder::in_manifest().
    explicit ClassLoader(const Runtime& runtime, std::string manifest = {})
        : runtime_(detail::RuntimeHandle::share(runtime.handle())), manifest_(std::move(manifest)) {
    }

    // Loads a plugin as Runtime::load does. Also throws if the plugin lacks the set of types that
    // the constructor's `manifest` names, has no type that the loader selects, or was built against
    // a version of I that does not match.
    Plugin load(detail::Name path) const {
        const tn_class_loader loader = describe();
        tn_plugin* loaded = nullptr;
        checked(tn_class_loader_load, &loader, path.c_str(), &loaded);
        return Plugin(loaded);
    }

    // These list the selected types, and the plugins that contain them, sorted by name.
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

    // type(), create() and singleton() throw unless exactly one selected type has the name.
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

    // Does what type() does, but returns a null Type instead of throwing when the look-up fails.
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
