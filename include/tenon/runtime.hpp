// The runtime: where a host loads plugins and creates objects.
#pragma once

#include <utility>

#include <tenon/plugin.hpp>
#include <tenon/type.hpp>

namespace tenon {

// Owns type names and loaded plugins. Any thread may use it, and a process may have several.
// Destroying it unloads every plugin, but whatever it made goes on working.
class Runtime {
public:
    Runtime() : owns_(true) {
        tn_runtime* made = nullptr;
        detail::checked(tn_runtime_new, &made);
        runtime_ = detail::RuntimeHandle(made);
    }
    Runtime(Runtime&& other) noexcept = default;
    Runtime& operator=(Runtime other) noexcept {
        std::swap(runtime_, other.runtime_);
        std::swap(owns_, other.owns_);
        return *this;
    }
    ~Runtime() {
        if (owns_) tn_runtime_close(handle());
    }

    // The runtime of the plugin or object whose code is running; throws if there is none.
    // Destroying the result unloads nothing.
    static Runtime current() {
        tn_runtime* const running = tn_runtime_current();
        if (!running) throw Error(TN_WRONG_STATE, "no plugin or object is running on this thread");
        return Runtime(running);
    }

    // Checks a private copy of the file and loads the copy. The path is not searched for. Loading
    // one file again only counts, and needs another unload.
    Plugin load(detail::Name path) const {
        tn_plugin* loaded = nullptr;
        detail::checked(tn_runtime_load, handle(), path.c_str(), &loaded);
        return Plugin(loaded);
    }

    // These throw if no type has the name, or if several do.
    Type type(detail::Name name) const { return Type(find(name)); }
    template <class I = void>
    Ref<I> create(detail::Name name, const Settings& settings = {}) const {
        return Type::create_from<I>(find(name), settings);
    }

    // Borrowed, for the C API.
    tn_runtime* handle() const noexcept { return runtime_.get(); }

private:
    explicit Runtime(tn_runtime* borrowed) noexcept
        : runtime_(detail::RuntimeHandle::share(borrowed)) {}

    const tn_type* find(detail::Name name) const {
        const tn_type* found = nullptr;
        detail::checked(tn_runtime_find_type, handle(), name.c_str(), &found);
        return found;
    }

    detail::RuntimeHandle runtime_;
    bool owns_ = false;
};

} // namespace tenon
