// Both halves of a typed call between binaries: the caller's code, and the thunk in the callee.
#pragma once

#include <utility>

#include <tenon/detail/dynamic.hpp>
#include <tenon/export.h>

// Turns off Clang's check of function pointer types. The caller and the callee may use different
// C++ types for a struct or a state, which agree only in layout.
#ifdef __clang__
#define TENON_DETAIL_NO_SANITIZE_FUNCTION __attribute__((no_sanitize("function")))
#else
#define TENON_DETAIL_NO_SANITIZE_FUNCTION
#endif

namespace tenon::detail {

template <class T> TN_INLINE Wire<T> plain_to_wire(const T& value) {
    if constexpr (requires { CodecOf<T>::to_wire(value); })
        return CodecOf<T>::to_wire(value);
    else
        return static_cast<Wire<T>>(value);
}

template <class T> TN_INLINE Wire<T> to_wire(const T& value, [[maybe_unused]] Scratch& scratch) {
    if constexpr (is_plain<T>)
        return plain_to_wire(value);
    else
        return CodecOf<T>::lend(value, scratch);
}

template <class T> TN_INLINE std::remove_cvref_t<T> from_wire(Wire<T> wire) {
    if constexpr (requires { CodecOf<T>::from_wire(wire); })
        return CodecOf<T>::from_wire(wire);
    else if constexpr (is_plain<T>)
        return static_cast<std::remove_cvref_t<T>>(wire);
    else
        return CodecOf<T>::read(wire);
}

// Calls the function `call` with `state` and the converted arguments `wires`, ends the call with
// tn_leave(frame), and throws if the callee failed. Nothing may throw between the creation of
// `frame` and this function, or the frame would never end.
template <class R, class... W>
TENON_DETAIL_NO_SANITIZE_FUNCTION TN_INLINE R call_and_leave(tn_frame* frame, tn_fn call,
                                                             void* state, W... wires) {
    static_assert(!std::is_reference_v<R> && !CodecOf<R>::is_view,
                  "tenon: a reference or a view would outlive the call; return a value, such as "
                  "std::string or std::vector");
    const auto typed = reinterpret_cast<Wire<R> (*)(void*, W...) noexcept>(call);
    if constexpr (std::is_void_v<R>) {
        typed(state, wires...);
        if (tn_error* const error = tn_leave(frame)) throw_error(error);
    } else if constexpr (is_plain<R>) {
        const Wire<R> result = typed(state, wires...);
        if (tn_error* const error = tn_leave(frame)) throw_error(error);
        return from_wire<R>(result);
    } else {
        tn_value result = typed(state, wires...);
        if (tn_error* const error = tn_leave_with(frame, &result)) throw_error(error);
        return from_wire<R>(Value::adopt(result).handle());
    }
}

// A variable that holds a function pointer. Its address converts to `const void*` in a constant
// expression, where a cast of the function pointer itself is not allowed.
template <auto Function> TN_HIDDEN inline constexpr auto pointer_to = Function;

// The C function that other binaries call to reach Target::call(void* state, A...). It converts the
// arguments and the result, and turns an exception into tn_raise.
template <class Target, class R, class... A>
TN_HIDDEN Wire<R> thunk(void* state, Wire<A>... wires) noexcept {
    try {
        if constexpr (std::is_void_v<R>)
            Target::call(state, from_wire<A>(wires)...);
        else if constexpr (is_plain<R>)
            return plain_to_wire<std::remove_cvref_t<R>>(
                Target::call(state, from_wire<A>(wires)...));
        else
            return to_owned_value<std::remove_cvref_t<R>>(
                Target::call(state, from_wire<A>(wires)...));
    } catch (...) {
        raise_current_exception();
    }
    return Wire<R>();
}

// The tn_invoker through which dynamic calls reach Target::call(void* state, A...).
template <class Target, class R, class... A>
TN_HIDDEN tn_value invoker(tn_fn, void* state,
                           [[maybe_unused]] const tn_value* arguments) noexcept {
    const auto run = [&]<std::size_t... I>(std::index_sequence<I...>) -> decltype(auto) {
        return Target::call(state, CodecOf<A>::read(arguments[I])...);
    };
    try {
        if constexpr (std::is_void_v<R>)
            run(std::index_sequence_for<A...>());
        else
            return to_owned_value<std::remove_cvref_t<R>>(run(std::index_sequence_for<A...>()));
    } catch (...) {
        raise_current_exception();
    }
    return tn_value_none();
}

// Gives the class, result and signature of a pointer to a member function. It is empty for any
// other type.
template <class Pointer> struct MethodTraits {};

template <class C, bool Const, bool Noexcept, class R, class... A> struct MethodTraitsBase {
    using Class = C;
    using Result = R;
    using Signature = R(A...);
    static constexpr bool is_const = Const;
    static constexpr bool is_noexcept = Noexcept;
};

template <class C, bool Noexcept, class R, class... A>
struct MethodTraits<R (C::*)(A...) noexcept(Noexcept)>
    : MethodTraitsBase<C, false, Noexcept, R, A...> {};

template <class C, bool Noexcept, class R, class... A>
struct MethodTraits<R (C::*)(A...) const noexcept(Noexcept)>
    : MethodTraitsBase<C, true, Noexcept, R, A...> {};

template <class Pointer>
concept MethodPointer = requires { typename MethodTraits<Pointer>::Signature; };

} // namespace tenon::detail
