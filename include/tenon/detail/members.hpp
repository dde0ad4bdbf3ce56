// Templates that generate the C functions for a C++ class's methods, hooks and properties.
#pragma once

#include <new>

#include <tenon/detail/member.hpp>
#include <tenon/detail/proxy.hpp>
#include <tenon/saved.hpp>

namespace tenon::detail {

template <class Target, class R, class... A>
constexpr Member code_member(tn_member_kind kind, const char* name, R (*)(A...)) {
    return {.kind = kind,
            .name = name,
            .text = signature<R(A...)>.chars,
            .call = &pointer_to<&thunk<Target, R, A...>>,
            .invoke = &invoker<Target, R, A...>,
            .number = native_mask<R(A...)>,
            .data = native_entry<Target, R, A...>()};
}

template <class Target, class Signature>
constexpr Member code_member(tn_member_kind kind, const char* name = "") {
    return code_member<Target>(kind, name, static_cast<Signature*>(nullptr));
}

template <class Target> constexpr Member hook_member(tn_member_kind kind) {
    return {.kind = kind, .call = &pointer_to<&thunk<Target, void>>};
}

template <class T> struct Construct {
    static void call([[maybe_unused]] void* state) {
        if constexpr (std::is_default_constructible_v<T>)
            ::new (state) T();
        else
            throw Error(TN_WRONG_TYPE, "an ancestor is a C++ class that cannot be constructed by "
                                       "itself; derive from it in C++");
    }
};

template <class T> struct ConstructFrom {
    template <class... A> static void call(void* state, A&&... arguments) {
        ::new (state) T(std::forward<A>(arguments)...);
    }
};

template <class T> struct Destroy {
    static void call([[maybe_unused]] void* state) {
        if constexpr (std::is_destructible_v<T> && !std::is_abstract_v<T>)
            static_cast<T*>(state)->T::~T();
    }
};

template <class T> constexpr Member destructor_member() {
    if constexpr (std::is_trivially_destructible_v<T>)
        return {};
    else
        return hook_member<Destroy<T>>(TN_MEMBER_DESTRUCTOR);
}

// Returns the offset of Base within T. A base that is not virtual lies at a fixed offset, so any
// aligned address will do in place of a real T.
template <class T, class Base> TN_HIDDEN std::size_t base_offset() noexcept {
    T* const somewhere = reinterpret_cast<T*>(alignof(T) * 4096); // NOLINT(*-int-to-ptr)
    return reinterpret_cast<std::uintptr_t>(static_cast<Base*>(somewhere)) - alignof(T) * 4096;
}

template <class T, auto Pointer> struct CallMember {
    template <class... A> static decltype(auto) call(void* state, A&&... arguments) {
        return (static_cast<T*>(state)->*Pointer)(std::forward<A>(arguments)...);
    }
};

// Calls T's implementation of one method of the interface I. If T itself declares the override, the
// call skips virtual dispatch. That is safe because each exported C++ subclass of T gets its own
// wrapper functions.
template <class T, class I, class Method> struct CallOverride {
    using Declared = TraitsOf<Method, I>;
    static constexpr bool inherits_interface_body = requires {
        requires std::is_base_of_v<typename TraitsOf<Method, T>::Class, I>;
        requires MethodsOf<I>::template has_body<Method>();
    };
    static constexpr tn_member_kind kind =
        inherits_interface_body ? TN_MEMBER_FALLBACK : TN_MEMBER_METHOD;
    static constexpr bool can_call_directly = requires {
        requires !std::is_abstract_v<T>;
        requires std::is_same_v<typename TraitsOf<Method, T>::Signature,
                                typename Declared::Signature>;
        requires TraitsOf<Method, T>::is_const == Declared::is_const;
        requires std::is_same_v<typename TraitsOf<Method, T>::Class, T>;
    };

    template <class... A> static decltype(auto) call(void* state, A&&... arguments) {
        T& self = *static_cast<T*>(state);
        if constexpr (can_call_directly)
            return Method::call_non_virtual(self, std::forward<A>(arguments)...);
        else
            return (static_cast<I&>(self).*
                    Method::template pointer<I>())(std::forward<A>(arguments)...);
    }
};

template <class Adapter, class I, class Method> struct CallAdapter {
    template <class... A> static auto call(void*, A&&... arguments) {
        Adapter adapter;
        return CallOverride<Adapter, I, Method>::call(&adapter, std::forward<A>(arguments)...);
    }
};

template <class R, auto Fold> TN_HIDDEN bool accumulate(tn_value* total, tn_value result) noexcept {
    try {
        R sum = value_or_default<R>(Value::adopt(std::exchange(*total, tn_value_none())));
        const bool go_on = Fold(sum, CodecOf<R>::read(result));
        *total = to_owned_value(sum);
        return go_on;
    } catch (...) {
        raise_current_exception();
        return false;
    }
}

template <class T, auto Hook>
TN_HIDDEN void call_saved_hook(void* state, tn_saved* values) noexcept {
    try {
        Saved saved(values);
        (static_cast<T*>(state)->*Hook)(saved);
    } catch (...) {
        raise_current_exception();
    }
}

// get_property and set_property read and write a property of a T, and have the signature of a
// tn_invoker. Properties are only ever accessed through tn_values, so unlike methods they need no
// wrapper with typed arguments.
template <class T, auto Getter>
TN_HIDDEN tn_value get_property(tn_fn, void* state, const tn_value*) noexcept {
    try {
        if constexpr (MethodPointer<decltype(Getter)>)
            return to_owned_value((static_cast<T*>(state)->*Getter)());
        else
            return to_owned_value(static_cast<T*>(state)->*Getter);
    } catch (...) {
        raise_current_exception();
        return tn_value_none();
    }
}

template <class T, class Stored, auto Setter>
TN_HIDDEN tn_value set_property(tn_fn, void* state, const tn_value* value) noexcept {
    try {
        if constexpr (MethodPointer<decltype(Setter)>)
            (static_cast<T*>(state)->*Setter)(CodecOf<Stored>::read(*value));
        else if constexpr (std::is_move_assignable_v<Stored>)
            static_cast<T*>(state)->*Setter = CodecOf<Stored>::read(*value);
        else // It is an atomic, or has one inside.
            checked(tn_native_write, *value, native_ref(static_cast<T*>(state)->*Setter));
    } catch (...) {
        raise_current_exception();
    }
    return tn_value_none();
}

// Gives the type of a data member, or of a getter's result.
template <class Pointer> struct GetterType {
    using Type = typename MethodTraits<Pointer>::Result;
};

template <class C, class M>
    requires(!std::is_function_v<M>)
struct GetterType<M C::*> {
    using Type = M;
};

// Deduces the type of a setter's only parameter.
template <class R, class A> std::remove_cvref_t<A> parameter_of(R (*)(A));

template <auto Setter>
using SetterParameter = decltype(parameter_of(
    static_cast<typename MethodTraits<decltype(Setter)>::Signature*>(nullptr)));

} // namespace tenon::detail
