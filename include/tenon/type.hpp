// Creating objects.
#pragma once

#include <string>
#include <vector>

#include <tenon/ref.hpp>
#include <tenon/runtime.h>

namespace tenon {

// A property to set on a new object: {"step", 2}.
struct Setting {
    std::string name;
    Value value;
};

using Settings = std::vector<Setting>;

namespace detail {
using RuntimeHandle = Counted<tn_runtime, tn_runtime_retain, tn_runtime_release>;
} // namespace detail

// A type that has been looked up once. It does not keep its plugin loaded, and always creates from
// the current code.
class Type {
public:
    // Sets the properties in order. If anything fails, no object is left.
    template <class I = void> Ref<I> create(const Settings& settings = {}) const {
        return create_from<I>(type_, settings);
    }

    std::string name() const { return tn_type_name(type_); }

    // To and from the C API.
    explicit Type(const tn_type* type) noexcept
        : runtime_(detail::RuntimeHandle::share(tn_type_runtime(type))), type_(type) {}
    const tn_type* handle() const noexcept { return type_; }

private:
    friend class Plugin;
    friend class Runtime;

    template <class I>
    TN_INLINE static Ref<I> create_from(const tn_type* type, const Settings& settings) {
        std::vector<tn_setting> lent;
        if (!settings.empty()) lent = lend(settings);
        tn_object* object = nullptr;
        const tn_slot* slots = nullptr;
        detail::checked(tn_type_create, type, detail::view_of<I>(), lent.data(), lent.size(),
                        &object, &slots);
        return {detail::Handle(object), slots};
    }

    static std::vector<tn_setting> lend(const Settings& settings) {
        std::vector<tn_setting> lent;
        lent.reserve(settings.size());
        for (const Setting& each : settings)
            lent.push_back({each.name.c_str(), each.value.handle()});
        return lent;
    }

    detail::RuntimeHandle runtime_;
    const tn_type* type_;
};

} // namespace tenon
