// Maps C++ types to the argument and result types of helpers and foreign functions.
#pragma once

#include <type_traits>

#include <tenon/detail/dynamic.hpp>
#include <tenon/scalar.h>
#include <tenon/scalar.hpp>

namespace tenon::detail {

__extension__ using Signed128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

template <class T> constexpr tn_scalar scalar_of() {
    if constexpr (std::is_void_v<T>) {
        return TN_SCALAR_VOID;
    } else if constexpr (std::is_enum_v<T>) {
        return scalar_of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_pointer_v<T> || std::is_lvalue_reference_v<T>) {
        return TN_SCALAR_PTR;
    } else if constexpr (std::is_same_v<T, Signed128> || std::is_same_v<T, Unsigned128>) {
        return TN_SCALAR_I128;
    } else {
        static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                      "tenon: a helper takes and gives only integers of 32, 64 or 128 bits, floats "
                      "and pointers; use int for bool and smaller integers, and a pointer for "
                      "anything else");
        constexpr bool is_wide = sizeof(T) == 8;
        if (std::is_floating_point_v<T>) return is_wide ? TN_SCALAR_F64 : TN_SCALAR_F32;
        if (std::is_signed_v<T>) return is_wide ? TN_SCALAR_I64 : TN_SCALAR_I32;
        return is_wide ? TN_SCALAR_U64 : TN_SCALAR_U32;
    }
}

template <class Signature> struct HelperSignatureWriter;

template <class R, class... A> struct HelperSignatureWriter<R(A...)> {
    static_assert(check_argument_count<sizeof...(A)>());
    static_assert(!std::is_reference_v<R>, "tenon: a helper cannot return a reference; return a "
                                           "pointer");

    constexpr void write(Writer& out) const {
        const char* const names[] = {"void", "i32",  "u32", "i64", "u64",
                                     "ptr",  "i128", "f32", "f64"};
        [[maybe_unused]] const char* separator = "";
        out << names[scalar_of<R>()] << '(';
        ((out << std::exchange(separator, ",") << names[scalar_of<A>()]), ...);
        out << ')';
    }
};

template <class Signature>
TN_HIDDEN inline constexpr auto helper_signature = text_of<HelperSignatureWriter<Signature>>();

// Returns the text of Signature, or null if Signature is void, which accepts any helper.
template <class Signature> TN_INLINE const char* expected_signature() noexcept {
    if constexpr (std::is_void_v<Signature>)
        return nullptr;
    else
        return helper_signature<Signature>.chars;
}

// Prepares an argument for a dynamic call of a helper or a foreign function. A `const char*` stays
// text, a `char*` becomes a writable buffer of unknown size, and any other pointer becomes its
// address.
template <class T> TN_INLINE decltype(auto) address_or_value(T& argument) noexcept {
    using Pointer = std::decay_t<T>;
    if constexpr (std::is_same_v<Pointer, char*>)
        return std::span<char>(static_cast<char*>(argument), std::size_t{0});
    else if constexpr (std::is_pointer_v<Pointer> && !std::is_same_v<Pointer, const char*>)
        return reinterpret_cast<std::uintptr_t>(argument);
    else
        return argument;
}

} // namespace tenon::detail
