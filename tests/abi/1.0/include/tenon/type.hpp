// Types: creating objects, and asking about the hierarchy.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tenon/detail/descriptor.hpp>
#include <tenon/listing.hpp>
#include <tenon/quark.hpp>
#include <tenon/runtime.h>

namespace tenon {

template <class I = void> class Ref;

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
// the current code. Any thread may use it. It may be null; whatever needs a type then throws.
class Type {
public:
    Type() = default;

    // Loads its plugin if need be, sets the properties in order, and starts the object. Throws if
    // the type is abstract, a singleton or not an I, or if its constructor, a setting or a hook
    // fails. No object is then left.
    template <class I = void> Ref<I> create() const { return create_from<I>(type_, nullptr, 0); }
    template <class I = void> Ref<I> create(const Settings& settings) const {
        return create_from<I>(type_, settings);
    }

    // One that waits for start(), so that it can be given a place, links and a queue first.
    template <class I = void> Ref<I> create_stopped() const {
        tn_object* object = nullptr;
        checked(tn_type_create_stopped, type_, &object);
        return Ref<I>::adopt(object);
    }

    // The one object of a singleton, which is built on first access. The type keeps it until its
    // plugin is unloaded. Throws for any other type.
    template <class I = void> Ref<I> singleton() const {
        tn_object* object = nullptr;
        checked(tn_type_singleton, type_, &object);
        return Ref<I>::adopt(object);
    }

    // Gives the type a reference to one of its objects, which it holds until destroy() or until its
    // plugin is unloaded. Other references stay valid either way. destroy() throws if the type does
    // not hold it.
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
    std::string plugin() const { return tn_type_plugin(type_); } // Empty for the host.
    std::string description() const { return detail::string_from(tn_type_description, type_); }

    // Whether it has that name, descends from a type that has, or implements that interface.
    bool is(detail::Name base) const noexcept { return tn_type_is(type_, base.c_str()); }
    bool is(const Type& base) const {
        for (const Type& each : ancestors())
            if (each == base) return true;
        for (const std::string& each : interfaces())
            if (each == tn_type_name(base.type_)) return true;
        return false;
    }
    template <class I> bool is() const noexcept { return is(detail::interface_name<I>()); }
    bool is_abstract() const { return has_trait(TN_TRAIT_ABSTRACT); }
    bool is_final() const { return has_trait(TN_TRAIT_FINAL); }
    bool is_singleton() const { return has_trait(TN_TRAIT_SINGLETON); }

    // Whether it has objects of its own.
    bool is_instantiable() const { return has_trait(TN_TRAIT_INSTANTIABLE) && !is_abstract(); }

    // Itself first, and its fundamental last.
    std::vector<Type> ancestors() const { return list(tn_type_ancestors, type_); }

    // These three are sorted by name. Only the last runs the type's code: it builds the class.
    std::vector<Type> children() const { return list(tn_type_children, type_); }
    std::vector<std::string> interfaces() const {
        return detail::collect<std::string, char>([](const char* each) { return each; },
                                                  tn_type_interfaces, type_);
    }
    std::vector<MemberInfo> members() const {
        return detail::collect<MemberInfo, tn_member_info>(detail::copy_member, tn_type_members,
                                                           type_);
    }

    // Data of your own, kept until the runtime goes. None if unset. Children inherit nothing.
    Value data(Quark key) const noexcept { return Value::adopt(tn_type_data(type_, key.handle())); }
    void set_data(Quark key, const Value& value) const {
        checked(tn_type_set_data, type_, key.handle(), value.handle());
    }

    // Gives the type and its descendants one more interface, existing objects included. Adapter
    // implements I without data members, and reaches the object through tenon::self(). A plugin may
    // extend only its own types. One whose type the host extends can no longer be reloaded.
    template <class I, class Adapter> TN_HIDDEN void add_interface() const {
        const detail::Descriptor descriptor(
            detail::describe_adapter<I, Adapter>(detail::MethodsOf<I>()));
        checked(tn_type_add_interface, type_, &tn_this_module, &descriptor.desc);
    }

    explicit operator bool() const noexcept { return type_ != nullptr; }
    bool operator==(const Type& other) const noexcept { return type_ == other.type_; }

    // To and from the C API.
    explicit Type(const tn_type* type) noexcept
        : runtime_(detail::RuntimeHandle::share(tn_type_runtime(type))), type_(type) {}
    const tn_type* handle() const noexcept { return type_; }

private:
    template <class> friend class ClassLoader;
    friend class Plugin;
    friend class Runtime;

    template <class I>
    TN_INLINE static Ref<I> create_from(const tn_type* type, const tn_setting* settings,
                                        std::size_t count) {
        tn_object* object;    // NOLINT(*-init-variables): stores here would be hot.
        const tn_slot* slots; // NOLINT(*-init-variables)
        checked(tn_type_create, type, detail::view_of<I>(), settings, count, &object, &slots);
        return {object, slots};
    }

    template <class I> static Ref<I> create_from(const tn_type* type, const Settings& settings) {
        std::vector<tn_setting> lent;
        lent.reserve(settings.size());
        for (const Setting& each : settings)
            lent.push_back({each.name.c_str(), each.value.handle()});
        return create_from<I>(type, lent.data(), lent.size());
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

} // namespace tenon
