// Describing an ordinary class as a type. Pass the result to TENON_EXPORT.
#pragma once

#include <cstddef>
#include <type_traits>

#include <tenon/detail/members.hpp>

namespace tenon {

// Each step returns a longer description.
template <class T, std::size_t Count> struct TypeBuilder {
    template <class I> constexpr auto implements() const {
        static_assert(
            std::is_convertible_v<T*, I*>,
            "tenon: the class must derive publicly from the interface that it implements");
        return add_interface<I>(detail::MethodsOf<I>());
    }

    // A method outside any interface, for dynamic calls.
    template <auto Method> constexpr auto method(const char* method_name) const {
        using Signature = typename detail::MethodTraits<decltype(Method)>::Signature;
        return add(detail::code_member<detail::CallMember<T, Method>, Signature>(
            TN_MEMBER_OWN_METHOD, method_name));
    }

    // A data member, which a reload carries over; or a const one or a getter, which are read-only.
    template <auto Source> constexpr auto property(const char* property_name) const {
        using Given = typename detail::Gives<decltype(Source)>::Type;
        if constexpr (detail::MethodPointer<decltype(Source)> || std::is_const_v<Given>) {
            return add_readable<Source>(property_name);
        } else {
            static_assert(
                !detail::CodecOf<Given>::is_view,
                "tenon: a view would outlive the value that it is set to; use std::string "
                "or std::vector");
            return add_readable<Source>(property_name)
                .template add_setter<Given, Source>()
                .stored();
        }
    }

    // A getter or a data member, with a setter.
    template <auto Source, auto Setter> constexpr auto property(const char* property_name) const {
        using Signature = typename detail::MethodTraits<decltype(Setter)>::Signature;
        using Taken = decltype(detail::parameter_of(static_cast<Signature*>(nullptr)));
        using Given = std::remove_cvref_t<typename detail::Gives<decltype(Source)>::Type>;
        static_assert(std::string_view(detail::signature<Taken>.letters) ==
                          detail::signature<Given>.letters,
                      "tenon: the setter must take the type that the getter gives");
        const auto described =
            add_readable<Source>(property_name).template add_setter<Taken, Setter>();
        if constexpr (detail::MethodPointer<decltype(Source)>)
            return described;
        else
            return described.stored();
    }

    // A reload carries the last property over, through its getter and setter.
    constexpr auto stored() const { return add(detail::Member{TN_MEMBER_STORED}); }

    // A reload moves live objects to the new code: it constructs each anew, and copies its stored
    // properties. Without this they stay on the code that made them.
    constexpr auto reloadable() const { return add(detail::Member{TN_MEMBER_RELOADABLE}); }

    // The rest is for Tenon's own headers.

    template <class... More> constexpr auto add(More... more) const {
        TypeBuilder<T, Count + sizeof...(More)> longer{name};
        std::size_t at = 0;
        for (; at != Count; ++at) longer.members[at] = members[at];
        ((longer.members[at++] = more), ...);
        return longer;
    }

    template <class I, class... M> constexpr auto add_interface(detail::Methods<I, M...>) const {
        return add(detail::Member{TN_MEMBER_INTERFACE, detail::interface_name<I>()},
                   detail::code_member<detail::CallOverride<T, I, M>,
                                       typename detail::TraitsOf<M, I>::Signature>(TN_MEMBER_METHOD,
                                                                                   M::name())...);
    }

    template <auto Source> constexpr auto add_readable(const char* property_name) const {
        using Given = std::remove_cvref_t<typename detail::Gives<decltype(Source)>::Type>;
        return add(
            detail::Member{TN_MEMBER_PROPERTY, property_name, detail::signature<Given>.letters},
            detail::Member{.kind = TN_MEMBER_GETTER, .invoke = &detail::get_property<T, Source>});
    }

    template <class Taken, auto Setter> constexpr auto add_setter() const {
        return add(detail::Member{.kind = TN_MEMBER_SETTER,
                                  .invoke = &detail::set_property<T, Taken, Setter>});
    }

    const char* name;
    detail::Member members[Count + 1] = {};
};

// Starts the description of T, which hosts will create as `name`.
template <class T> constexpr auto type(const char* name) {
    static_assert(!std::is_abstract_v<T>,
                  "tenon: the class is abstract; override every pure virtual method");
    static_assert(std::is_abstract_v<T> || std::is_default_constructible_v<T>,
                  "tenon: the class needs a public constructor without arguments; take settings as "
                  "properties");
    using detail::Member, detail::pointer_to, detail::thunk;
    return TypeBuilder<T, 0>{name}.add(
        Member{.kind = TN_MEMBER_CONSTRUCTOR,
               .call = &pointer_to<&thunk<detail::Construct<T>, void>>},
        Member{.kind = TN_MEMBER_DESTRUCTOR,
               .call = &pointer_to<&thunk<detail::Destroy<T>, void>>});
}

} // namespace tenon
