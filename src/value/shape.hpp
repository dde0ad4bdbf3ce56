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

// A parsed signature. The inherited `name` is its text without spaces. Shapes are interned and
// never freed, so they can be compared by address.
struct Shape : Named {
    // The kind of type that a shape describes.
    enum class Form : std::uint8_t {
        Void,
        Bool,
        Number,
        Enum,
        String,
        Any,
        List,     // `parts` holds the element's type.
        Buffer,   // `parts` holds the element's type.
        Optional, // `parts` holds the element's type.
        Struct,   // `parts` holds the fields' types.
        Ref,
        Box,
        Function, // `parts` holds the function's signature, a Call.
        Call      // `parts` holds the result's type, and then the arguments' types.
    };

    // Names a struct's field and gives its offset, or names an enumerator and gives its value.
    struct Label {
        std::string name;
        std::uint64_t value;
    };

    Shape() : Named({}) {}

    // Returns whether this is a bool, a number, an enum or a struct. A typed call passes those as C
    // values, and everything else as a tn_value.
    bool plain() const noexcept { return size > 0; }
    const Shape& part(std::size_t index = 0) const noexcept { return *parts[index]; }

    static const Shape& parse(std::string_view text);

    // Like parse(), but parse_call() fails unless `text` is the signature of a call, and
    // parse_value() fails unless it is the type of a value.
    static const Shape& parse_call(const char* text);
    static const Shape& parse_value(const char* text);

    // Returns the shape of a link to objects of the type `target`, or to any object if that is null
    // or empty.
    static const Shape& of_link(const char* target);

    // Reads the type of one value from within a longer signature.
    static const Shape& read(Scanner& in);

    // These return the shape with the given id. For an unknown id, from_id() fails and find()
    // returns null.
    static const Shape& from_id(tn_shape id);
    static const Shape* find(tn_shape id) noexcept;

    tn_shape id = 0;
    Form form = Form::Void;
    tn_number number = TN_I8; // The machine type of a number or an enum.
    std::size_t size = 0;     // The size of the C value in bytes, or zero unless plain() is true.
    std::size_t alignment = 1;
    std::string subject; // The name in the angle brackets of a ref, a box, a struct or an enum.
    std::vector<const Shape*> parts;
    std::vector<Label> labels;

    // The kind and the range for a fast test of whether a value has this shape; see tn_sieve. It
    // accepts only valid bools, strings and numbers other than f32. A value that it rejects needs
    // the full check.
    tn_sieve quick_check{};

    // For a call, these are the number of its arguments and the quick check of each.
    std::size_t arity = 0;
    std::vector<tn_sieve> argument_checks;
};

// A quick check that every value fails, because UINT32_MAX is not a tn_kind.
inline constexpr tn_sieve rejects_all{UINT32_MAX, 0, 0};

struct NumberInfo {
    std::string_view name;
    std::size_t size;
    tn_kind kind;
    std::int64_t min; // `min` and `max` apply only to integer types.
    std::uint64_t max;
};

// Describes each type of number. The array is indexed by tn_number.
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
