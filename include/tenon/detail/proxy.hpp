// The caller's side of an interface. A proxy class derives from the interface through a chain of
// base classes ("layers"), each of which overrides one method with a call of the object's code.
#pragma once

#include <tenon/cast.h>
#include <tenon/detail/native_call.hpp>

namespace tenon::detail {

template <class Method, class T>
using TraitsOf = MethodTraits<decltype(Method::template pointer<T>())>;

template <class Method, class T>
constexpr bool is_method = requires { typename TraitsOf<Method, T>::Signature; };

template <class Method, class T>
constexpr bool is_noexcept = requires { requires TraitsOf<Method, T>::is_noexcept; };

template <class I> struct InterfaceTraits {
    static_assert(
        requires { tenon_interface(Tag<I>()); },
        "tenon: this class is not an interface; list it with TENON_INTERFACE");
    using Type = decltype(tenon_interface(Tag<I>()));
};

template <class I> using MethodsOf = typename InterfaceTraits<I>::Type::TenonMethods;
template <class I> constexpr const char* interface_name() {
    return InterfaceTraits<I>::Type::tenon_name();
}

template <class I> struct ProxyRoot : I {
    tn_object* tenon_object = nullptr;
    const tn_slot* tenon_slots = nullptr;
    tn_frame* tenon_entered = nullptr; // The frame of the tenon::Entered that is calling, if any.
};

[[noreturn]] TN_COLD TN_SLOW inline void throw_missing_method(const tn_object* object,
                                                              const char* method) {
    throw Error(TN_NOT_FOUND, std::string(tn_object_type_name(object)) +
                                  " does not have the optional method " + method);
}

TN_INLINE tn_frame* enter(tn_object* object) {
    tn_error* error; // NOLINT(*-init-variables): set on failure; initialising slows every call.
    tn_frame* const frame = tn_detail_enter(object, &error);
    if (TN_UNLIKELY(!frame)) throw_error(error);
    return frame;
}

// Makes the call that tn_detail_resume has begun.
template <class R, class... W>
TENON_DETAIL_NO_SANITIZE_FUNCTION TN_INLINE R call_and_rest(tn_frame* frame,
                                                            const tn_object& object,
                                                            const tn_slot& slot, W... wires) {
    const auto typed = reinterpret_cast<Wire<R> (*)(void*, W...) noexcept>(slot.call);
    void* const state = static_cast<char*>(object.state) + slot.offset;
    tn_detail_note_code(frame, reinterpret_cast<std::uintptr_t>(&slot));
    if constexpr (std::is_void_v<R>) {
        typed(state, wires...);
        if (tn_error* const error = tn_detail_rest(frame)) throw_error(error);
    } else {
        const Wire<R> result = typed(state, wires...);
        if (tn_error* const error = tn_detail_rest(frame)) throw_error(error);
        return from_wire<R>(result);
    }
}

template <class I, class Method, std::size_t Index> struct Slot {
    template <class R, class Self, class... A>
    TN_INLINE static R call(Self& self, A&&... arguments) {
        [[maybe_unused]] Scratch scratch;
        const auto absent = [&]() -> R {
            if constexpr (Method::is_optional) {
                using Qualified = std::conditional_t<std::is_const_v<Self>, const I, I>;
                if constexpr (MethodsOf<I>::template has_body<Method>())
                    return Method::template call_non_virtual<Qualified>(
                        self, std::forward<A>(arguments)...);
            }
            throw_missing_method(self.tenon_object, Method::name());
        };
        const tn_slot& slot = self.tenon_slots[Index];
        if constexpr (is_native<R>) {
            static_assert(!std::is_reference_v<R>,
                          "tenon: a reference would outlive the call; return a value");
            std::remove_cv_t<R> result = std::remove_cv_t<R>();
            bool is_absent = false;
            call_wires<void>(
                self, slot, [&] { is_absent = true; },
                to_native_wire(std::forward<A>(arguments), scratch)..., native_ref(result));
            if constexpr (Method::is_optional)
                if (is_absent) return absent();
            return result;
        } else {
            return call_wires<R>(self, slot, absent,
                                 to_native_wire(std::forward<A>(arguments), scratch)...);
        }
    }

    template <class R, class Absent, class... W>
    TN_INLINE static R call_wires(const ProxyRoot<I>& self, const tn_slot& slot,
                                  const Absent& absent, W... wires) {
        tn_object* const object = self.tenon_object;
        if constexpr (std::is_void_v<R> || is_plain<R>)
            if (self.tenon_entered && (!Method::is_optional || slot.call) &&
                tn_detail_resume(self.tenon_entered))
                return call_and_rest<R>(self.tenon_entered, *object, slot, wires...);
        tn_frame* const frame = enter(object);
        if (Method::is_optional && !slot.call) {
            tn_leave(frame);
            return absent();
        }
        void* const data = static_cast<char*>(object->state) + slot.offset;
        // The slot's address is in a register already, so it is cheaper to note than the code's.
        tn_detail_note_code(frame, reinterpret_cast<std::uintptr_t>(&slot));
        return call_and_leave<R>(frame, slot.call, data, wires...);
    }
};

// Derives from Base through one overriding layer for each method in M, except the method Skipped.
template <class I, class Skipped, class Base, std::size_t Index, class... M> struct Layers {
    using Type = Base;
};

template <class I, class Skipped, class Base, std::size_t Index, class Method, class... Rest>
struct Layers<I, Skipped, Base, Index, Method, Rest...> {
    using Traits = TraitsOf<Method, I>;
    using Layer = typename Method::template Layer<Base, Slot<I, Method, Index>, Traits::is_const,
                                                  typename Traits::Signature>;
    using Next = std::conditional_t<std::is_same_v<Method, Skipped>, Base, Layer>;
    using Type = typename Layers<I, Skipped, Next, Index + 1, Rest...>::Type;
};

template <auto> struct Constant {};

template <class When, class R, class... A> constexpr bool check_signature(R (*)(A...)) {
    return (check_crossing<std::remove_cvref_t<R>, When>() && ... &&
            check_crossing<std::remove_cvref_t<A>, When>());
}

// Returns the number of virtual methods of I. A pointer to a virtual method holds that method's
// offset in the virtual table, and a derived class's first new method comes after all of I's.
template <class I> TN_INLINE std::size_t count_virtual_methods() noexcept {
    struct Longer : I {
        virtual void tenon_next() = 0;
    };
    struct Words {
        std::size_t offset;
        std::ptrdiff_t adjustment;
    };
    return __builtin_bit_cast(Words, &Longer::tenon_next).offset / sizeof(void*) -
           (std::has_virtual_destructor_v<I> ? 2 : 0);
}

[[noreturn]] TN_COLD TN_SLOW inline void throw_unlisted_virtual(const char* name) {
    throw Error(TN_MISMATCH,
                std::string(name) +
                    " has a virtual method that its TENON_INTERFACE does not list, so an "
                    "override of it would be ignored; list that method, or make it non-virtual");
}

template <class I, class... M> struct Methods {
    template <class Skipped>
    using Without = typename Layers<I, Skipped, ProxyRoot<I>, 0, M...>::Type;

    static constexpr bool check() {
        static_assert(sizeof(I) <= sizeof(void*) &&
                          (std::is_polymorphic_v<I> || std::is_empty_v<I>),
                      "tenon: an interface may have no data members, and one base class at most");
        if constexpr ((... && (is_method<M, I> && !is_noexcept<M, I>))) {
            static_assert((... && check_signature<I>(
                                      static_cast<typename TraitsOf<M, I>::Signature*>(nullptr))));
            static_assert(!std::is_abstract_v<Without<void>>,
                          "tenon: TENON_INTERFACE does not list every pure virtual method");
        }
        return true;
    }

    template <class Method> static constexpr bool has_body() {
        return !std::is_abstract_v<Without<Method>>;
    }

    template <auto Pointer> static constexpr std::size_t index_of() {
        std::size_t index = 0;
        const auto matches_or_advance = [&](bool same) { return same || (++index, false); };
        constexpr bool listed =
            (... || std::is_same_v<Constant<Pointer>, Constant<M::template pointer<I>()>>);
        static_assert(listed, "tenon: TENON_INTERFACE does not list this method");
        (void)(... || matches_or_advance(
                          std::is_same_v<Constant<Pointer>, Constant<M::template pointer<I>()>>));
        return index;
    }

    template <auto Pointer> static constexpr const char* name_of() {
        const char* const names[] = {M::name()...};
        return names[index_of<Pointer>()];
    }

    TN_HIDDEN TN_COLD TN_SLOW static const tn_view* make_view() {
        if (count_virtual_methods<I>() > sizeof...(M)) throw_unlisted_virtual(interface_name<I>());
        const tn_view_method methods[] = {
            {M::name(), signature<typename TraitsOf<M, I>::Signature>.chars,
             (M::is_optional ? TN_METHOD_OPTIONAL : 0) |
                 native_mask<typename TraitsOf<M, I>::Signature> << TN_NATIVE_MASK_SHIFT}...,
            {}};
        const tn_view_desc desc{sizeof desc, interface_name<I>(), methods, sizeof...(M),
                                sizeof(tn_view_method)};
        const tn_view* view = nullptr;
        checked(tn_view_intern, &desc, &view);
        return view;
    }
};

// Returns the runtime's handle for the interface I as this binary declares it, or null if I is
// void.
template <class I> TN_HIDDEN TN_INLINE const tn_view* view_of() {
    if constexpr (std::is_void_v<I>) {
        return nullptr;
    } else {
        static const tn_view* const view = MethodsOf<I>::make_view();
        return view;
    }
}

// The proxy with every method overridden. It is final, so that calls on it are direct and inline.
template <class I> struct Proxy final : MethodsOf<I>::template Without<void> {};

// Holds the proxy that Ref::operator-> returns, until the end of the caller's statement.
template <class I> class ProxyHolder {
public:
    TN_INLINE ProxyHolder(tn_object* object, const tn_slot* bound, tn_frame* entered = nullptr) {
        proxy_.tenon_object = object;
        proxy_.tenon_slots = bound;
        proxy_.tenon_entered = entered;
    }
    TN_INLINE Proxy<I>* operator->() noexcept { return &proxy_; }

private:
    Proxy<I> proxy_;
};

} // namespace tenon::detail
