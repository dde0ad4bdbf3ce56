// Member, the compile-time counterpart of tn_member, from which descriptors and manifests are made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <tenon/detail/text.hpp>
#include <tenon/member.h>

namespace tenon::detail {

struct Member {
    using NumberText = char[32];

    // Returns a Member that holds `value` as a property's default, minimum or maximum, as `kind`
    // says. A number is kept as bits until write_text() turns it into the text that descriptors and
    // manifests store.
    template <class T> static constexpr Member literal(tn_member_kind kind, T value) {
        Member member{kind};
        if constexpr (std::is_convertible_v<T, const char*>) {
            member.text = value;
        } else if constexpr (std::is_same_v<T, bool>) {
            member.text = value ? "true" : "false";
        } else if constexpr (std::is_enum_v<T>) {
            return literal(kind, static_cast<std::underlying_type_t<T>>(value));
        } else if constexpr (std::is_floating_point_v<T>) {
            member.number_kind = TN_KIND_FLOAT;
            member.number = __builtin_bit_cast(std::uint64_t, static_cast<double>(value));
        } else {
            static_assert(std::is_integral_v<T>,
                          "tenon: give a bool, a number, an enum, or text such as \"[1, 2]\"");
            member.number_kind = std::is_signed_v<T> ? TN_KIND_INT : TN_KIND_UINT;
            member.number = static_cast<std::uint64_t>(value);
        }
        return member;
    }

    constexpr void write_text(Writer& out) const {
        if (number_kind == TN_KIND_NONE)
            out << text;
        else if (number_kind == TN_KIND_FLOAT)
            out.hex_float(number);
        else
            out.integer(number, number_kind == TN_KIND_INT);
    }

    tn_member to_c(NumberText& buffer) const noexcept {
        tn_member member{
            kind,   name,     text, nullptr, invoke, const_cast<void*>(data), offset ? offset() : 0,
            number, alignment};
        if (call) std::memcpy(static_cast<void*>(&member.call), call, sizeof(tn_fn));
        if (invoke && data) std::memcpy(static_cast<void*>(&member.data), data, sizeof(tn_fn));
        if (number_kind != TN_KIND_NONE) {
            Writer out{buffer};
            write_text(out);
            member.text = buffer;
        }
        return member;
    }

    tn_member_kind kind{};
    const char* name = "";
    const char* text = "";
    // Points at a variable that holds the function pointer, because a constant expression cannot
    // cast a function pointer to another type.
    const void* call = nullptr;
    tn_invoker invoke = nullptr;
    std::size_t (*offset)() = nullptr;
    std::uint64_t number = 0; // A size, or the bits of a numeric default or bound.
    std::uint32_t alignment = 0;
    tn_kind number_kind = TN_KIND_NONE;
    // For a method, this points at a variable that holds the native entry, as `call` does.
    const void* data = nullptr;
};

} // namespace tenon::detail
