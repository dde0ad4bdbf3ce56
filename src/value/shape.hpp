// A shape describes the type of a value or of a call. It is parsed from a signature such as
// "list<i32>" or "void(str)", whose grammar is in docs/values.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/value.h>

#include "base/hash_index.hpp"
#include "value/scanner.hpp"

namespace tenon::core {

// `name` is the signature without spaces. Shapes are interned and never freed, so two shapes are
// equal only if they have the same address.
struct Shape : Named {
    // The comments say what `parts` holds for each form.
    enum class Form : std::uint8_t {
        Void,
        Bool,
        Number,
        Enum,
        String,
        Any,
        List,     // The element.
        Buffer,   // The element.
        Optional, // The element.
        Struct,   // The fields.
        Ref,
        Box,
        Function, // The shape of its call.
        Call      // The result, and then the arguments.
    };

    // Names a struct's field and gives its offset, or names an enumerator and gives its value.
    struct Label {
        std::string name;
        std::uint64_t value;
    };

    Shape() : Named({}) {}

    // Returns whether a typed call passes it as a C scalar or struct. Others pass as a tn_value.
    bool plain() const noexcept { return size > 0; }
    const Shape& part(std::size_t index = 0) const noexcept { return *parts[index]; }

    static const Shape& parse(std::string_view text);

    // These two also fail unless the signature is that of a call, or of a value.
    static const Shape& parse_call(const char* text);
    static const Shape& parse_value(const char* text);

    // Returns the shape of a link to objects of the type `target`, or to any object if that is null
    // or empty.
    static const Shape& of_link(const char* target);

    // Reads the type of one value from within a longer signature.
    static const Shape& read(Scanner& in);

    // For an unknown id, the first fails and the second returns null.
    static const Shape& from_id(tn_shape id);
    static const Shape* find(tn_shape id) noexcept;

    tn_shape id = 0;
    Form form = Form::Void;
    tn_number number = TN_I8; // The machine type of a number or an enum.
    std::size_t size = 0;     // It is zero unless the shape is plain.
    std::size_t alignment = 1;
    std::string subject; // The name of the interface, box, struct or enum.
    std::vector<const Shape*> parts;
    std::vector<Label> labels;

    // This inline test accepts most valid values of the simplest shapes, and never an invalid
    // value. A value that it rejects needs the full check.
    tn_sieve quick_check{};

    // For a call, these are the number of its arguments and the quick check of each.
    std::size_t arity = 0;
    std::vector<tn_sieve> argument_checks;
};

// No value passes this quick check, because no kind of value has that number.
inline constexpr tn_sieve rejects_all{UINT32_MAX, 0, 0};

struct NumberInfo {
    std::string_view name;
    std::size_t size;
    tn_kind kind;
    std::int64_t min; // The range is for integers only.
    std::uint64_t max;
};

// It is indexed by tn_number.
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
