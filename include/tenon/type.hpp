// Type, which creates objects and answers questions about the type hierarchy.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tenon/detail/descriptor.hpp>
#include <tenon/listing.hpp>
#include <tenon/quark.hpp>
#include <tenon/state.h>

namespace tenon {

template <class I = void> class Ref;

// A property to set on a new object, or an argument of its constructor, such as {"step", 2}.
struct Setting {
    std::string name;
    Value value;
};

using Settings = std::vector<Setting>;

namespace detail {
using RuntimeHandle = Counted<tn_runtime, tn_runtime_retain, tn_runtime_release>;
} // namespace detail

// A handle to a type, which any thread may use. It does not keep the type's plugin loaded, and
// always creates objects from the plugin's current code. It may be null, in which case every method
// that needs a type throws.
class Type {
public:
    Type() = default;

    // Creates an object: loads the plugin if necessary, applies the settings in order, and runs the
    // start hooks. Throws if the type is abstract, is a singleton or is not an I, or if the
    // constructor, a setting or a hook fails. After a failure, no object is left behind.
    template <class I = void> Ref<I> create() const { return make<I>(type_, nullptr, 0); }
    template <class I = void> Ref<I> create(const Settings& settings) const {
        return make<I>(type_, settings);
    }

    // Creates an object without running its start hooks, so that you can give it a parent, links
    // and a queue before calling start().
    template <class I = void> Ref<I> create_stopped(const Settings& settings = {}) const {
        const std::vector<tn_setting> lent = lend<I>(settings);
        tn_object* object = nullptr;
        checked(tn_type_create_stopped_with, type_, lent.data(), lent.size(), &object);
        return Ref<I>::adopt(object);
    }

    // Creates and starts an object that has the state which Object::state() has given. That may be
    // the state of an earlier version of the type.
    template <class I = void> Ref<I> create_from(const Value& state) const {
        tn_object* object = nullptr;
        checked(tn_type_create_from, type_, state.handle(), &object);
        return Ref<I>::adopt(object);
    }

    // Returns a singleton type's only object, creating it on first access. The type keeps the
    // object until its plugin is unloaded. Throws if the type is not a singleton.
    template <class I = void> Ref<I> singleton() const {
        tn_object* object = nullptr;
        checked(tn_type_singleton, type_, &object);
        return Ref<I>::adopt(object);
    }

    // auto_delete() makes the type retain one of its objects until destroy(), or until the type's
    // plugin is unloaded. Other references stay valid in either case. destroy() throws if the type
    // does not retain the object.
    template <class Handle> void auto_delete(const Handle& object) const {
        checked(tn_type_auto_delete, type_, object.handle());
    }
    template <class Handle> bool is_auto_deleted(const Handle& object) const noexcept {
        return tn_type_is_auto_deleted(type_, object.handle());
    }
    template <class Handle> void destroy(const Handle& object) const {
        checked(tn_type_destroy, type_, object.handle());
    }

    std::string name() const { return tn_type_name(type_); }
    // Returns the name of the type's plugin, or "" for a type of the host.
    std::string plugin() const { return tn_type_plugin(type_); }
    std::string description() const { return detail::string_from(tn_type_description, type_); }

    // These return true if this type is `base`, descends from it or implements it. An interface
    // also is whatever its prerequisites are.
    bool is(detail::Name base) const noexcept { return tn_type_is(type_, base.c_str()); }
    TENON_DETAIL_ON_DEMAND
    bool is(const Type& base) const {
        for (const Type& each : ancestors())
            if (each == base) return true;
        for (const std::string& each : interfaces())
            if (each == tn_type_name(base.type_)) return true;
        return !prerequisites().empty() && name() != base.name() && is(base.name());
    }
    template <class I> bool is() const noexcept { return is(detail::interface_name<I>()); }
    bool is_abstract() const { return has_trait(TN_TRAIT_ABSTRACT); }
    bool is_final() const { return has_trait(TN_TRAIT_FINAL); }
    bool is_singleton() const { return has_trait(TN_TRAIT_SINGLETON); }

    // Returns true if the type itself, rather than only its descendants, can have objects.
    bool is_instantiable() const { return has_trait(TN_TRAIT_INSTANTIABLE) && !is_abstract(); }

    // Lists this type, then its parent, and so on up to the root of its hierarchy.
    TENON_DETAIL_ON_DEMAND
    std::vector<Type> ancestors() const { return list(tn_type_ancestors, type_); }

    // children(), interfaces(), prerequisites() and members() return sorted lists. An interface's
    // prerequisites include the indirect ones. Only members() runs the type's code, because it
    // builds the class.
    TENON_DETAIL_ON_DEMAND
    std::vector<Type> children() const { return list(tn_type_children, type_); }
    TENON_DETAIL_ON_DEMAND
    std::vector<std::string> interfaces() const {
        return detail::collect<std::string, char>([](const char* each) { return each; },
                                                  tn_type_interfaces, type_);
    }
    TENON_DETAIL_ON_DEMAND
    std::vector<std::string> prerequisites() const {
        return detail::collect<std::string, char>([](const char* each) { return each; },
                                                  tn_type_prerequisites, type_);
    }
    TENON_DETAIL_ON_DEMAND
    std::vector<MemberInfo> members() const {
        return detail::collect<MemberInfo, tn_member_info>(detail::copy_member, tn_type_members,
                                                           type_);
    }

    // These get and set data of your own, which the type keeps until the runtime closes. An unset
    // key gives a Value of none. Child types do not inherit the data.
    Value data(Quark key) const noexcept { return Value::adopt(tn_type_data(type_, key.handle())); }
    void set_data(Quark key, const Value& value) const {
        checked(tn_type_set_data, type_, key.handle(), value.handle());
    }

    // Adds the interface I to this type and its descendants, including existing objects. Adapter
    // implements I without data members, and reaches the object through tenon::self(). A plugin may
    // extend only its own types. What the host adds to a plugin's type outlasts that plugin's
    // reloads.
    template <class I, class Adapter> TN_HIDDEN void add_interface() const {
        const detail::Descriptor descriptor(
            detail::describe_adapter<I, Adapter>(detail::MethodsOf<I>()));
        checked(tn_type_add_interface, type_, &tn_this_module, &descriptor.desc);
    }

    explicit operator bool() const noexcept { return type_ != nullptr; }
    bool operator==(const Type& other) const noexcept { return type_ == other.type_; }

    // The constructor wraps a type from the C API, and handle() returns the pointer for the C API.
    explicit Type(const tn_type* type) noexcept
        : runtime_(detail::RuntimeHandle::share(tn_type_runtime(type))), type_(type) {}
    const tn_type* handle() const noexcept { return type_; }

private:
    template <class> friend class ClassLoader;
    friend class Plugin;
    friend class Runtime;

    template <class I>
    TN_INLINE static Ref<I> make(const tn_type* type, const tn_setting* settings,
                                 std::size_t count) {
        tn_object* object;    // NOLINT(*-init-variables): initialising slows every creation.
        const tn_slot* bound; // NOLINT(*-init-variables)
        checked(tn_type_create, type, detail::view_of<I>(), settings, count, &object, &bound);
        return {object, bound};
    }

    // This is a template only so that a binary which gives no settings need not compile it.
    template <class I> static auto lend(const Settings& settings) {
        return detail::make_vector<tn_setting>(settings.size(), [&](std::size_t i) {
            return tn_setting{settings[i].name.c_str(), settings[i].value.handle()};
        });
    }

    template <class I> static Ref<I> make(const tn_type* type, const Settings& settings) {
        const std::vector<tn_setting> lent = lend<I>(settings);
        return make<I>(type, lent.data(), lent.size());
    }

    template <class Function, class... Args>
    static std::vector<Type> list(Function function, Args... args) {
        return detail::collect<Type, tn_type>([](const tn_type* each) { return each; }, function,
                                              args...);
    }

    bool has_trait(std::uint32_t trait) const {
        std::uint32_t traits = 0;
        checked(tn_type_traits, type_, &traits);
        return (traits & trait) != 0;
    }

    detail::RuntimeHandle runtime_;
    const tn_type* type_ = nullptr;
};

template <> struct detail::HandleTraits<Type> : CopiedHandle<"tenon.Type"> {};

} // namespace tenon
