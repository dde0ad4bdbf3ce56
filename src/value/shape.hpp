// A shape describes the type of a value or of a call. It is parsed from a signature such as
// "list<i32>" or "void(str)", whose grammar is in docs/values.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/shape.h>

#include "base/hash_index.hpp"
#include "value/scanner.hpp"

namespace tenon::core {

// A parsed signature. The inherited `name` is its text without spaces. Shapes are interned and
// never freed, so they can be compared by address.
struct Shape : Named {
    // The kind of type that a shape describes. tn_shape_kind has the same values, and says what
    // `parts` holds for each.
    enum class Form : std::uint8_t {
        Void,
        Bool,
        Number,
        Enum,
        String,
        Any,
        List,
        Buffer,
        Optional,
        Struct,
        Ref,
        Box,
        Function,
        Call,
        Record,
        Array,
        Set,
        Map,
        Tuple,
        Variant,
        Duration,
        Time,
        Handle
    };
    static_assert(static_cast<int>(Form::Handle) == TN_SHAPE_HANDLE);

    // Names a field, an enumerator or an alternative. `value` is the offset of a struct's field, or
    // the value of an enumerator. For an alternative it is 1 if the signature spells the name out.
    struct Label {
        std::string name;
        std::uint64_t value = 0;
        std::string old_name{}; // What a field was called before it was renamed, or empty.
    };

    // The length of a duration's or a time's tick, in seconds.
    struct Tick {
        std::uint64_t numerator = 1;
        std::uint64_t denominator = 1;
    };

    Shape() : Named({}) {}

    // Returns whether this is a bool, a number, an enum, a duration, a time or a struct. A typed
    // call passes those as C values, and everything else as a tn_value.
    bool plain() const noexcept { return size > 0; }
    bool has_fields() const noexcept { return form == Form::Struct || form == Form::Record; }
    bool is_time() const noexcept { return form == Form::Duration || form == Form::Time; }
    bool is_sequence() const noexcept {
        return form == Form::List || form == Form::Array || form == Form::Set;
    }

    // Returns the index of the label called `wanted`, or the number of labels if there is none.
    std::size_t index_of(std::string_view wanted) const noexcept;

    // Returns the enumerator with this value, or null.
    const Label* enumerator(std::uint64_t value) const noexcept;

    // Returns the signature for an error message, in which structs, records and enums are only
    // named, as in "map<str,Track>".
    std::string brief() const;

    const Shape& part(std::size_t index = 0) const noexcept { return *parts[index]; }

    static const Shape& parse(std::string_view text);

    // Like parse(), but parse_call() fails unless `text` is the signature of a call, and
    // parse_value() fails unless it is the type of a value.
    static const Shape& parse_call(const char* text);
    static const Shape& parse_value(const char* text);

    // Returns the shape of a link to objects of the type `target`, or to any object if that is null
    // or empty.
    static const Shape& of_link(const char* target);

    static const Shape& of_number(tn_number number);

    // Reads the type of one value from within a longer signature.
    static const Shape& read(Scanner& in);

    // These return the shape with the given id. For an unknown id, from_id() fails and find()
    // returns null.
    static const Shape& from_id(tn_shape id);
    static const Shape* find(tn_shape id) noexcept;

    tn_shape id = 0;
    Form form = Form::Void;
    tn_number number = TN_I8; // The machine type of a number, an enum, a duration or a time.
    std::size_t size = 0;     // The size of the C value in bytes, or zero unless plain() is true.
    std::size_t alignment = 1;
    std::size_t length = 0; // The number of an array's elements.
    Tick tick;

    // The name of a ref's type, a box, a struct, a record, an enum, a handle or a time's clock. For
    // a variant it is the keyword, "variant" or "expected".
    std::string subject;
    std::vector<const Shape*> parts;
    std::vector<Label> labels;

    // The names of fields that another version of a struct or a record may have, and whose values
    // this one does not want.
    std::vector<std::string> dropped;

    // True for an enum that may hold values other than its enumerators.
    bool is_open = false;

    // True if a value of this shape may contain bare numbers that stand for enumerators or ticks.
    // C code gives such numbers, and they mean nothing without the shape. See Converter::marked().
    bool needs_marks = false;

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
