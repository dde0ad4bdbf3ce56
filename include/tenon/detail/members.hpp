// The members of a type's descriptor, made from C++ at compile time.
#pragma once

#include <new>

#include <tenon/detail/proxy.hpp>

namespace tenon::detail {

// A tn_member that can be a constant.
struct Member {
    tn_member_kind kind{};
    const char* name = "";
    const char* signature = "";
    const void* call = nullptr; // The address of a function pointer.
    tn_invoker invoke = nullptr;
};

template <class Target, class R, class... A>
constexpr Member code_member(tn_member_kind kind, const char* name, R (*)(A...)) {
    return {kind, name, signature<R(A...)>.letters, &pointer_to<&thunk<Target, R, A...>>,
            &invoker<Wire<R>, Wire<A>...>};
}

template <class Target, class Signature>
constexpr Member code_member(tn_member_kind kind, const char* name = "") {
    return code_member<Target>(kind, name, static_cast<Signature*>(nullptr));
}

template <class T> struct Construct {
    static void call(void* state) { ::new (state) T(); }
};

template <class T> struct Destroy {
    static void call(void* state) { static_cast<T*>(state)->T::~T(); }
};

template <class T, auto Pointer> struct CallMember {
    template <class... A> static decltype(auto) call(void* state, A&&... arguments) {
        return (static_cast<T*>(state)->*Pointer)(std::forward<A>(arguments)...);
    }
};

// The state is exactly a T, so its overrider can be called directly wherever it can be named.
template <class T, class I, class Method> struct CallOverride {
    using Declared = TraitsOf<Method, I>;
    static constexpr bool is_nameable = requires {
        requires std::is_same_v<typename TraitsOf<Method, T>::Signature,
                                typename Declared::Signature>;
        requires TraitsOf<Method, T>::is_const == Declared::is_const;
        requires std::is_same_v<typename TraitsOf<Method, T>::Class, T>;
    };

    template <class... A> static decltype(auto) call(void* state, A&&... arguments) {
        T& self = *static_cast<T*>(state);
        if constexpr (is_nameable)
            return Method::call_exactly(self, std::forward<A>(arguments)...);
        else
            return (static_cast<I&>(self).*
                    Method::template pointer<I>())(std::forward<A>(arguments)...);
    }
};

// Accessors are only ever called dynamically, so these invokers are all that they need.
template <class T, auto Getter>
TN_HIDDEN tn_value get_property(tn_fn, void* state, const tn_value*) noexcept {
    try {
        if constexpr (MethodPointer<decltype(Getter)>)
            return own_copy_of((static_cast<T*>(state)->*Getter)());
        else
            return own_copy_of(static_cast<T*>(state)->*Getter);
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
        else
            static_cast<T*>(state)->*Setter = CodecOf<Stored>::read(*value);
    } catch (...) {
        raise_current_exception();
    }
    return tn_value_none();
}

// The type of a data member, or of a getter's result.
template <class Pointer> struct Gives {
    using Type = typename MethodTraits<Pointer>::Result;
};

template <class C, class M>
    requires(!std::is_function_v<M>)
struct Gives<M C::*> {
    using Type = M;
};

// The type of a setter's parameter.
template <class R, class A> std::remove_cvref_t<A> parameter_of(R (*)(A));

} // namespace tenon::detail
