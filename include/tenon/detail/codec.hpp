// Converts C++ types to and from the form in which they pass between binaries. Codec<T> has these
// members:
//   Wire         the type that a typed call passes: tn_value, or a plain C type
//   write        writes the signature of T
//   lend         returns a tn_value that borrows from a T
//   read         returns a T from a tn_value that already has the right type
//   is_view      true if the result of `read` still points into the tn_value
//   may_be_none  true if T has an empty state of its own, which is passed as none
//   is_native    true if libtenon's converter reads and writes T; see native.hpp
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <tenon/detail/native.h>
#include <tenon/detail/text.hpp>
#include <tenon/error.hpp>
#include <tenon/value.h>

namespace tenon::detail {

// The parameter type of the functions that TENON_STRUCT and similar macros declare. Its second
// template argument makes argument-dependent lookup search the global namespace as well as T's.
template <class T, class = ::tn_object> struct Tag {};

// Owns the temporary values and arrays that Codec::lend makes, until the call has ended.
class Scratch {
public:
    Scratch() = default;
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    TN_INLINE ~Scratch() {
        if (last_) free_blocks(last_);
    }

    tn_value* items(std::size_t count) {
        auto* const block = new tn_value[count + 1];
        *block = tn_value_view(0, std::exchange(last_, block), 0);
        return block + 1;
    }

    // Returns a place for one owned value, which is cleared at the end.
    tn_value* owned() {
        tn_value* const place = items(1);
        place[-1].tag = 1;
        *place = tn_value_none();
        return place;
    }

private:
    // This function is static so that `this` does not escape, and an unused Scratch costs nothing.
    TN_SLOW static void free_blocks(tn_value* last) noexcept {
        while (last) {
            if (last->tag == 1) tn_value_clear(last + 1);
            delete[] std::exchange(last, static_cast<tn_value*>(const_cast<void*>(last->as.data)));
        }
    }

    tn_value* last_ = nullptr;
};

template <class W = tn_value> struct CodecBase {
    using Wire = W;
    static constexpr bool is_view = false;
    static constexpr bool may_be_none = false;
    static constexpr bool is_native = false;
};

// These four functions look into containers and structs. sort.hpp, obstacle.hpp and native.hpp
// define them.
template <class T> constexpr bool has_known_sort();
template <class T> constexpr void write_type(Writer& out);
template <class T, class When = void> constexpr bool check_crossing();
template <class T>
TN_HIDDEN TN_INLINE tn_native_ref native_ref(const T& object, bool may_move = false) noexcept;

// The Codec of every type that has none of its own: structs, containers and so on.
template <class T> struct Codec : CodecBase<> {
    static constexpr bool is_native = true;

    static constexpr void write(Writer& out) { write_type<T>(out); }
    TN_HIDDEN static tn_value lend(const T& object, Scratch& scratch) {
        tn_value* const value = scratch.owned();
        checked(tn_native_read, native_ref(object), value);
        return *value;
    }
    TN_HIDDEN static T read(tn_value value) {
        T object = T();
        checked(tn_native_write, value, native_ref(object));
        return object;
    }
};

template <class T>
concept HasCodec = has_known_sort<T>();

// Selects Codec<T>, with a helpful compile error if T cannot be passed between binaries.
template <class T> struct CheckedCodec {
    static_assert(check_crossing<T>());
    using Type = Codec<T>;
};

template <class T> using CodecOf = typename CheckedCodec<std::remove_cvref_t<T>>::Type;
template <class T> using Wire = typename CodecOf<T>::Wire;
template <class T>
constexpr bool is_plain = !std::is_same_v<typename Codec<std::remove_cvref_t<T>>::Wire, tn_value>;

template <> struct Codec<void> : CodecBase<void> {
    static constexpr void write(Writer& out) { out << "void"; }
};

template <> struct Codec<bool> : CodecBase<bool> {
    static constexpr void write(Writer& out) { out << "bool"; }
    static tn_value lend(bool truth, Scratch&) { return tn_value_bool(truth); }
    static bool read(tn_value value) { return value.as.u != 0; }
};

// Types that are passed as u8. A plain char counts, whether or not it is signed on this processor.
template <class T>
concept Byte = std::is_same_v<T, char> || std::is_same_v<T, std::byte>;

template <class T>
concept Number = Byte<T> || (std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8);

template <Number T> constexpr auto canonical_zero() {
    if constexpr (Byte<T>)
        return std::uint8_t();
    else if constexpr (std::is_floating_point_v<T>)
        return T();
    else
        return std::conditional_t<std::is_signed_v<T>, std::make_signed_t<T>,
                                  std::make_unsigned_t<T>>();
}

template <Number T> struct Codec<T> : CodecBase<decltype(canonical_zero<T>())> {
    using Canonical = decltype(canonical_zero<T>());
    static constexpr bool is_float = std::is_floating_point_v<T>;
    static constexpr bool is_signed = std::is_signed_v<Canonical>;
    static constexpr auto number = static_cast<tn_number>((is_float    ? TN_F32 - 2
                                                           : is_signed ? TN_I8
                                                                       : TN_U8) +
                                                          __builtin_ctz(sizeof(T)));

    static constexpr void write(Writer& out) {
        (out << (is_float ? 'f' : is_signed ? 'i' : 'u')).number(8 * sizeof(T));
    }
    TN_INLINE static tn_value lend(T value, Scratch&) {
        if constexpr (is_float)
            return tn_value_float(value);
        else if constexpr (is_signed)
            return tn_value_int(value);
        else
            return tn_value_uint(static_cast<Canonical>(value));
    }
    static T read(tn_value value) {
        if constexpr (is_float)
            return static_cast<T>(value.as.f);
        else
            return static_cast<T>(value.as.u);
    }
};

template <class T> struct SignatureWriter {
    constexpr void write(Writer& out) const { CodecOf<T>::write(out); }
};

inline constexpr std::size_t max_arguments = 12;

// Fails to compile if `count` is more arguments than a call may have. Otherwise returns true, so
// that it can be used in a static_assert.
template <std::size_t count> constexpr bool check_argument_count() {
    static_assert(count <= max_arguments, "tenon: a call takes 12 arguments at most");
    return true;
}

template <class R, class... A> struct SignatureWriter<R(A...)> {
    static_assert(check_argument_count<sizeof...(A)>());
    static_assert((... &&
                   (!std::is_lvalue_reference_v<A> || std::is_const_v<std::remove_reference_t<A>>)),
                  "tenon: a mutable reference cannot cross between binaries; return the value, or "
                  "use std::span");

    constexpr void write(Writer& out) const {
        CodecOf<R>::write(out);
        [[maybe_unused]] const char* separator = "";
        out << '(';
        (CodecOf<A>::write(out << std::exchange(separator, ",")), ...);
        out << ')';
    }
};

// The signature of T as compile-time text. T is a value's type or a function type.
template <class T> TN_HIDDEN inline constexpr auto signature = text_of<SignatureWriter<T>>();

template <class T> TN_HIDDEN tn_shape shape_of() {
    static const tn_shape shape = [] {
        tn_shape parsed = 0;
        checked(tn_shape_parse, signature<T>.chars, &parsed);
        return parsed;
    }();
    return shape;
}

// Returns an owned copy of `value`, which the caller must clear.
TN_INLINE tn_value to_owned(tn_value value) {
    if (tn_value_kind(value) >= TN_KIND_STRING) checked(tn_value_copy, value, &value);
    return value;
}

template <class T> TN_INLINE tn_value to_owned_value(const T& value) {
    Scratch scratch;
    return to_owned(CodecOf<T>::lend(value, scratch));
}

} // namespace tenon::detail
