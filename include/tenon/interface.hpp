// The macros that declare an interface: an abstract class that other binaries can call.
#pragma once

#include <tenon/detail/macros.hpp>
#include <tenon/detail/proxy.hpp>

// Makes an abstract class an interface. Write this after the class, in its namespace or the global
// namespace, and list every virtual method, including inherited methods:
//
//     TENON_INTERFACE(Counter, "demo.Counter/1", add, describe, TENON_OPTIONAL(reset));
//
// Methods are matched between binaries by name and signature, so their order does not matter. The
// number after the slash is part of the interface's name; raise it when you change or remove a
// method. Leaving out a pure virtual method does not compile. If you leave out one that has a body,
// every attempt to use an object through the interface throws.
#define TENON_INTERFACE(Interface, name, ...) \
    TENON_DETAIL_INTERFACE(TN_DETAIL_JOIN(TenonInterface, __LINE__), Interface, name, __VA_ARGS__)

// Marks a method that an object may lack. Calling a missing method runs the interface's own body in
// the caller, or throws if the method is pure virtual. Ref::has tells whether the method is there.
#define TENON_OPTIONAL(method) (method)

// Defines `Holder<Interface>`, the struct that lists an interface's methods. It is a template
// specialisation, rather than a struct named after the interface, because `Interface` may be a
// qualified name, which cannot be pasted into an identifier.
#define TENON_DETAIL_INTERFACE(Holder, Interface, name, ...)                                       \
    template <class> struct Holder;                                                                \
    template <> struct Holder<Interface> {                                                         \
        using TenonSelf = Interface;                                                               \
        static constexpr const char* tenon_name() { return name; }                                 \
        TENON_DETAIL_EACH(TENON_DETAIL_DECLARE, __VA_ARGS__)                                       \
        using TenonMethods =                                                                       \
            ::tenon::detail::Methods<TenonSelf TENON_DETAIL_EACH(TENON_DETAIL_LIST, __VA_ARGS__)>; \
    };                                                                                             \
    [[maybe_unused]] constexpr Holder<Interface> tenon_interface(                                  \
        ::tenon::detail::Tag<Interface>) {                                                         \
        return {};                                                                                 \
    }                                                                                              \
    static_assert(::tenon::detail::is_valid_name(name), TENON_DETAIL_BAD_NAME);                    \
    static_assert(Holder<Interface>::TenonMethods::check())

#define TENON_DETAIL_LIST(item) TENON_DETAIL_MARKED(TENON_DETAIL_LIST_METHOD, item)
#define TENON_DETAIL_LIST_METHOD(method, marked) , tenon_method_##method

#define TENON_DETAIL_DECLARE(item) TENON_DETAIL_MARKED(TENON_DETAIL_DECLARE_METHOD, item)
#define TENON_DETAIL_DECLARE_METHOD(method, marked)                                            \
    struct tenon_method_##method {                                                             \
        static constexpr bool is_optional = marked;                                            \
        static constexpr const char* name() { return #method; }                                \
        template <class TenonT> static constexpr auto pointer() -> decltype(&TenonT::method) { \
            return &TenonT::method;                                                            \
        }                                                                                      \
        template <class TenonT, class... TenonA>                                               \
        static decltype(auto) call_non_virtual(TenonT& self, TenonA&&... arguments) {          \
            return self.TenonT::method(static_cast<TenonA&&>(arguments)...);                   \
        }                                                                                      \
        template <class TenonBase, class TenonSlot, bool, class TenonSignature> struct Layer;  \
        TENON_DETAIL_LAYER(method, false, )                                                    \
        TENON_DETAIL_LAYER(method, true, const)                                                \
    };                                                                                         \
    static_assert(::tenon::detail::is_method<tenon_method_##method, TenonSelf>,                \
                  "tenon: " #method " must be one public method, and not overloaded");         \
    static_assert(!::tenon::detail::is_noexcept<tenon_method_##method, TenonSelf>,             \
                  "tenon: " #method                                                            \
                  " may not be noexcept, as any call between binaries can fail");

#define TENON_DETAIL_LAYER(method, is_const, qualifier)                                          \
    template <class TenonBase, class TenonSlot, class TenonR, class... TenonA>                   \
    struct Layer<TenonBase, TenonSlot, is_const, TenonR(TenonA...)> : TenonBase {                \
        __attribute__((always_inline)) TenonR method(TenonA... arguments) qualifier override {   \
            return TenonSlot::template call<TenonR>(*this, static_cast<TenonA&&>(arguments)...); \
        }                                                                                        \
    };
