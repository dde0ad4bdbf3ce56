// Both halves of a native call, which passes structs and containers by their addresses. If both
// binaries lay a type out alike, nothing is copied. Otherwise the callee converts it.
#pragma once

#include <tenon/detail/crossing.hpp>

namespace tenon::detail {

template <class T> constexpr bool is_native = Codec<std::remove_cvref_t<T>>::is_native;

// Has a bit for the result and for each argument of a signature; see tn_native_ref.
template <class Signature> constexpr std::uint32_t native_mask = 0;
template <class R, class... A>
constexpr std::uint32_t native_mask<R(A...)> = [] {
    std::uint32_t mask = is_native<R> ? 1 : 0;
    [[maybe_unused]] std::uint32_t bit = 1;
    return ((bit <<= 1, mask |= is_native<A> ? bit : 0), ...), mask;
}();

template <class T> using NativeWire = std::conditional_t<is_native<T>, tn_native_ref, Wire<T>>;

template <class A>
TN_INLINE NativeWire<A> to_native_wire(A&& argument, [[maybe_unused]] Scratch& scratch) {
    if constexpr (is_native<A>)
        return native_ref(argument, !std::is_reference_v<A> && !std::is_const_v<A>);
    else
        return to_wire(argument, scratch);
}

// Holds the argument for a parameter of type A, until the end of the callee's statement.
template <class A> struct TN_HIDDEN Received {
    TN_INLINE decltype(auto) get() { return from_wire<A>(wire); }

    Wire<A> wire;
};

template <class A>
    requires is_native<A>
struct TN_HIDDEN Received<A> {
    using T = std::remove_cvref_t<A>;
    using Passed = std::conditional_t<std::is_lvalue_reference_v<A>, const T&, T&&>;

    TN_INLINE Passed get() {
        const bool may_use = std::is_lvalue_reference_v<A> || (wire.type & 1) != 0;
        return static_cast<Passed>(
            TN_LIKELY(may_use && is_usable_as<T>(wire)) ? *static_cast<T*>(wire.data) : convert());
    }

    TN_SLOW T& convert() {
        checked(tn_native_convert, wire, native_ref(copy.emplace()));
        return *copy;
    }

    tn_native_ref wire;
    std::optional<T> copy{};
};

// The native entry of Target::call(void* state, A...), for a result that is not native.
template <class Target, class R, class... A>
TN_HIDDEN Wire<R> native_thunk(void* state, NativeWire<A>... wires) noexcept {
    try {
        if constexpr (std::is_void_v<R>)
            Target::call(state, Received<A>{wires}.get()...);
        else if constexpr (is_plain<R>)
            return plain_to_wire<std::remove_cvref_t<R>>(
                Target::call(state, Received<A>{wires}.get()...));
        else
            return to_owned_value<std::remove_cvref_t<R>>(
                Target::call(state, Received<A>{wires}.get()...));
    } catch (...) {
        raise_current_exception();
    }
    return Wire<R>();
}

template <class T, class Given> TN_HIDDEN TN_INLINE void give(Given&& result, tn_native_ref place) {
    if constexpr (std::is_move_assignable_v<T> && !std::is_reference_v<Given>)
        if (TN_LIKELY(is_usable_as<T>(place)))
            return void(*static_cast<T*>(place.data) = std::forward<Given>(result));
    checked(tn_native_convert, native_ref<T>(result), place);
}

// The native entry for a native result, which it puts into the caller's object `place`.
template <class Target, class R, class... A>
TN_HIDDEN void native_thunk_into(void* state, NativeWire<A>... wires,
                                 tn_native_ref place) noexcept {
    try {
        give<std::remove_cvref_t<R>>(Target::call(state, Received<A>{wires}.get()...), place);
    } catch (...) {
        raise_current_exception();
    }
}

// Returns the address of a pointer to the method's native entry, or null if it needs none.
template <class Target, class R, class... A> constexpr const void* native_entry() {
    if constexpr (is_native<R>)
        return &pointer_to<&native_thunk_into<Target, R, A...>>;
    else if constexpr ((... || is_native<A>))
        return &pointer_to<&native_thunk<Target, R, A...>>;
    else
        return nullptr;
}

} // namespace tenon::detail
