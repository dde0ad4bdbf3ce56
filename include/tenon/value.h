// Dynamically typed values, and the "shapes" that describe their types.
//
// A value is either borrowed or owned. The inline constructors below borrow: the result is valid as
// long as the data that it points to. tn_value_copy makes an owned value, which is immutable, may
// be shared between threads, and must be passed to tn_value_clear. Arguments are borrowed, and
// results are owned.
#pragma once

#include <tenon/detail/internal.h>

TN_BEGIN_C

typedef enum tn_kind {
    TN_KIND_NONE = 0, // No result, an empty optional or a null handle. All bits are zero.
    TN_KIND_BOOL = 1,
    TN_KIND_INT = 2,
    TN_KIND_UINT = 3,
    TN_KIND_FLOAT = 4,
    TN_KIND_STRING = 5, // Any bytes. Only an owned string is followed by a NUL.
    TN_KIND_ARRAY = 6,  // Packed numbers, all of the same tn_number type.
    TN_KIND_LIST = 7,   // An array of tn_value.
    TN_KIND_STRUCT = 8,
    TN_KIND_OBJECT = 9,
    TN_KIND_FUNCTION = 10,
    TN_KIND_BOXED = 11,
    // The remaining kinds exist since ABI 1.1.
    TN_KIND_RECORD = 12,  // An array of tn_value, with one for each field of the value's shape.
    TN_KIND_MAP = 13,     // An array of tn_value, in which each key is followed by its value.
    TN_KIND_VARIANT = 14, // Two tn_values: the index of an alternative, and its value.
    TN_KIND_TIME = 15,    // The ticks of a duration or a time, whose shape gives their length.
    TN_KIND_MAX = 0x7fffffff
} tn_kind;

typedef enum tn_number {
    TN_I8 = 0,
    TN_I16 = 1,
    TN_I32 = 2,
    TN_I64 = 3,
    TN_U8 = 4,
    TN_U16 = 5,
    TN_U32 = 6,
    TN_U64 = 7,
    TN_F32 = 8,
    TN_F64 = 9,
    TN_NUMBER_MAX = 0x7fffffff
} tn_number;

#define TN_VALUE_OWNED ((uint64_t)1 << 15)
// Marks a borrowed array that the callee may write to.
#define TN_VALUE_WRITABLE ((uint64_t)1 << 14)

// A shape is the id of a parsed signature, such as "list<str>" or "i64(i32,f64)". Equal signatures
// give equal shapes, which last as long as the process. Zero means no shape.
typedef uint32_t tn_shape;

// Gets the shape for a signature. Returns TN_INVALID_ARGUMENT if the signature is malformed.
TN_API tn_status tn_shape_parse(const char* signature, tn_shape* shape,
                                tn_error** error) TN_NOEXCEPT;

// Returns the shape's signature without spaces, or "" if the number is not a shape. The text lasts
// as long as the process.
TN_API const char* tn_shape_text(tn_shape shape) TN_NOEXCEPT;

// Returns the shape's component at `index`, or zero past the last. shape.h lists the components of
// each kind of shape, and has the functions that tell more.
TN_API tn_shape tn_shape_part(tn_shape shape, size_t index) TN_NOEXCEPT;

TN_INLINE tn_kind tn_value_kind(tn_value value) TN_NOEXCEPT { return (tn_kind)(value.tag & 0xff); }

// Returns the type of an array's elements.
TN_INLINE tn_number tn_value_number(tn_value value) TN_NOEXCEPT {
    return (tn_number)(value.tag >> 8 & 0xf);
}

// Returns the number of bytes in a string, of elements in an array or a list, or of entries in a
// map.
TN_INLINE size_t tn_value_size(tn_value value) TN_NOEXCEPT { return value.tag >> 16; }

// Returns the shape of a struct, a record, a variant, a duration, a time or an enumerator. Returns
// zero for any other value. An enumerator is an integer that knows its shape.
TN_INLINE tn_shape tn_value_shape(tn_value value) TN_NOEXCEPT {
    const tn_kind kind = tn_value_kind(value);
    const bool has_size = kind == TN_KIND_STRING || kind == TN_KIND_ARRAY || kind == TN_KIND_LIST ||
                          kind == TN_KIND_MAP;
    return has_size ? 0 : (tn_shape)(value.tag >> 16);
}

TN_INLINE tn_value tn_value_uint(uint64_t number) TN_NOEXCEPT {
    tn_value value;
    value.tag = TN_KIND_UINT;
    value.as.u = number;
    return value;
}

TN_INLINE tn_value tn_value_none(void) TN_NOEXCEPT {
    tn_value value = tn_value_uint(0);
    value.tag = TN_KIND_NONE;
    return value;
}

TN_INLINE tn_value tn_value_bool(bool truth) TN_NOEXCEPT {
    tn_value value = tn_value_uint(truth ? 1 : 0);
    value.tag = TN_KIND_BOOL;
    return value;
}

TN_INLINE tn_value tn_value_int(int64_t number) TN_NOEXCEPT {
    tn_value value;
    value.tag = TN_KIND_INT;
    value.as.i = number;
    return value;
}

TN_INLINE tn_value tn_value_float(double number) TN_NOEXCEPT {
    tn_value value;
    value.tag = TN_KIND_FLOAT;
    value.as.f = number;
    return value;
}

TN_INLINE tn_value tn_value_string(const char* data, size_t size) TN_NOEXCEPT {
    return tn_value_view(TN_KIND_STRING, data, size);
}

// Returns a string value that borrows the NUL-terminated `text`, or none if `text` is null.
TN_INLINE tn_value tn_value_c_string(const char* text) TN_NOEXCEPT {
    return text ? tn_value_string(text, __builtin_strlen(text)) : tn_value_none();
}

TN_INLINE tn_value tn_value_array(tn_number number, const void* data, size_t count) TN_NOEXCEPT {
    return tn_value_view((uint64_t)number << 8 | TN_KIND_ARRAY, data, count);
}

TN_INLINE tn_value tn_value_buffer(tn_number number, void* data, size_t count) TN_NOEXCEPT {
    return tn_value_view((uint64_t)number << 8 | TN_VALUE_WRITABLE | TN_KIND_ARRAY, data, count);
}

TN_INLINE tn_value tn_value_list(const tn_value* items, size_t count) TN_NOEXCEPT {
    return tn_value_view(TN_KIND_LIST, items, count);
}

TN_INLINE tn_value tn_value_struct(tn_shape shape, const void* data) TN_NOEXCEPT {
    return tn_value_view(TN_KIND_STRUCT, data, shape);
}

// `fields` has one value for each field of `shape`, in the shape's order.
TN_INLINE tn_value tn_value_record(tn_shape shape, const tn_value* fields) TN_NOEXCEPT {
    return tn_value_view(TN_KIND_RECORD, fields, shape);
}

// `entries` has `count` keys, each followed by its value. A map whose keys are strings also
// converts to a record or a struct with those fields.
TN_INLINE tn_value tn_value_map(const tn_value* entries, size_t count) TN_NOEXCEPT {
    return tn_value_view(TN_KIND_MAP, entries, count);
}

// `choice` has two values: the alternative's index in `shape` as a uint, and then its value.
TN_INLINE tn_value tn_value_variant(tn_shape shape, const tn_value* choice) TN_NOEXCEPT {
    return tn_value_view(TN_KIND_VARIANT, choice, shape);
}

// Marks an integer as a value of the enum `shape`, so that it converts to another version of that
// enum by its name.
TN_INLINE tn_value tn_value_enumerator(tn_shape shape, tn_value integer) TN_NOEXCEPT {
    integer.tag = (integer.tag & 0xff) | (uint64_t)shape << 16;
    return integer;
}

// Marks a number as the ticks of the duration or time `shape`, whose type of number it must have.
TN_INLINE tn_value tn_value_time(tn_shape shape, tn_value ticks) TN_NOEXCEPT {
    ticks.tag = TN_KIND_TIME | (uint64_t)shape << 16;
    return ticks;
}

// Finds the field called `name` of a record or a struct, or the entry with that key of a map. The
// result still belongs to `value`, so do not clear it. Returns false if there is none. Since
// ABI 1.1.
TN_API bool tn_value_field(tn_value value, const char* name, tn_value* field) TN_NOEXCEPT;

// Returns a value that borrows `handle`, or none if `handle` is null. `kind` is TN_KIND_OBJECT,
// TN_KIND_FUNCTION or TN_KIND_BOXED.
TN_INLINE tn_value tn_value_handle(tn_kind kind, tn_object* handle) TN_NOEXCEPT {
    return handle ? tn_value_view(kind, handle, 0) : tn_value_none();
}

// Makes an owned copy of a value. Copying a value that is already owned only adds a reference.
// Values may nest at most 512 deep.
TN_API tn_status tn_value_copy(tn_value value, tn_value* copy, tn_error** error) TN_NOEXCEPT;

// Releases what an owned value holds, and sets the value to none. It is safe on a borrowed value.
TN_API void tn_value_clear(tn_value* value) TN_NOEXCEPT;

// Converts `value` to the type `shape`. The caller must clear `converted`, which may borrow from
// `value`. Fields and enumerators are matched by name; docs/values.md has the rules. Returns
// TN_WRONG_TYPE, or TN_OUT_OF_RANGE for a number or an enumerator that does not fit.
TN_API tn_status tn_value_convert(tn_value value, tn_shape shape, tn_value* converted,
                                  tn_error** error) TN_NOEXCEPT;

// These format a value for people to read, as an owned string. Strings are quoted only inside a
// container. The first gives an enumerator as its number, unless it is inside a struct, a map or a
// variant. The second, which exists since ABI 1.1, always gives its name.
TN_API tn_status tn_value_to_string(tn_value value, tn_value* text, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_value_to_text(tn_value value, tn_value* text, tn_error** error) TN_NOEXCEPT;

// Parses text into an owned value of the type `shape`. It accepts forms such as `true`, `-0x1f`,
// `2.5`, `10ms`, an enumerator's name, `none`, `[1, 2]` and `{x: 1, y: 2}`. A string is the text
// itself, and needs quotes only inside a list.
TN_API tn_status tn_value_parse(const char* text, tn_shape shape, tn_value* value,
                                tn_error** error) TN_NOEXCEPT;

// Tells whether a property of the type `shape`, with the bounds `minimum` and `maximum`, would
// accept `value`, without needing an object. A bound that is none is not checked. Returns
// TN_OUT_OF_RANGE if the value lies outside the bounds, and fails as tn_value_convert does if it
// does not convert to `shape`. Since ABI 1.1.
TN_API tn_status tn_value_check_range(tn_value value, tn_shape shape, tn_value minimum,
                                      tn_value maximum, tn_error** error) TN_NOEXCEPT;

TN_END_C
