// Shapes: signatures, parsed and interned. The grammar is in docs/values.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/value.h>

#include "base/hash_index.hpp"

namespace tenon::core {

class Scanner;

// `name` is the canonical text. Shapes are immortal, and equal shapes are the same object.
struct Shape : Named {
    enum class Form : std::uint8_t {
        Void,
        Bool,
        Number,
        Enum,
        String,
        Any,
        List,     // parts: the element
        Buffer,   // parts: the element
        Optional, // parts: the element
        Struct,   // parts: the fields
        Ref,
        Box,
        Function, // parts: the call
        Call      // parts: the result, then the arguments
    };

    // A field and its offset, or an enumerator and its value.
    struct Label {
        std::string name;
        std::uint64_t value;
    };

    Shape() : Named({}) {}

    // Whether it travels as itself, and not as a tn_value.
    bool plain() const noexcept { return size > 0; }
    const Shape& part(std::size_t index = 0) const noexcept { return *parts[index]; }

    static const Shape& parse(std::string_view text);
    static const Shape& parse_call(const char* text);
    static const Shape& parse_value(const char* text);
    static const Shape& read(Scanner& in); // One value's type.
    static const Shape& from_id(tn_shape id);
    static const Shape* find(tn_shape id) noexcept;

    tn_shape id = 0;
    Form form = Form::Void;
    tn_number number = TN_I8; // Of a number or an enum.
    std::size_t size = 0;
    std::size_t alignment = 1;
    std::string subject; // The name of the interface, box, struct or enum.
    std::vector<const Shape*> parts;
    std::vector<Label> labels;
    tn_sieve sieve{}; // Passes most values of the simplest shapes, and none that does not conform.
    std::size_t arity = 0;
    std::vector<tn_sieve> sieves; // Of a call's arguments.
};

struct NumberInfo {
    std::string_view name;
    std::size_t size;
    tn_kind kind;
    std::int64_t min; // The range is for integers only.
    std::uint64_t max;
};

inline constexpr NumberInfo number_info[] = {
    {"i8", 1, TN_KIND_INT, INT8_MIN, INT8_MAX},
    {"i16", 2, TN_KIND_INT, INT16_MIN, INT16_MAX},
    {"i32", 4, TN_KIND_INT, INT32_MIN, INT32_MAX},
    {"i64", 8, TN_KIND_INT, INT64_MIN, INT64_MAX},
    {"u8", 1, TN_KIND_UINT, 0, UINT8_MAX},
    {"u16", 2, TN_KIND_UINT, 0, UINT16_MAX},
    {"u32", 4, TN_KIND_UINT, 0, UINT32_MAX},
    {"u64", 8, TN_KIND_UINT, 0, UINT64_MAX},
    {"f32", 4, TN_KIND_FLOAT, 0, 0},
    {"f64", 8, TN_KIND_FLOAT, 0, 0},
};

} // namespace tenon::core
