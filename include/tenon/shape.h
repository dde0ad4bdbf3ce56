// A "shape" describes the type of a value or of a call. These functions parse a signature into a
// shape and take the shape apart, so that no program has to read signatures itself. Any thread may
// call them. Those that take a shape return zero, none or "" for a number that is not a shape.
#pragma once

#include <tenon/value.h>

TN_BEGIN_C

// Each comment gives a sample signature, and then what the shape's parts are.
typedef enum tn_shape_kind {
    TN_SHAPE_VOID = 0,
    TN_SHAPE_BOOL = 1,
    TN_SHAPE_NUMBER = 2,    // i32
    TN_SHAPE_ENUM = 3,      // enum<Mode>:i32{idle=0,run=1}
    TN_SHAPE_STRING = 4,    // str or path
    TN_SHAPE_ANY = 5,       // any
    TN_SHAPE_LIST = 6,      // list<T>: the element
    TN_SHAPE_BUFFER = 7,    // buffer<N>: the element
    TN_SHAPE_OPTIONAL = 8,  // opt<T>: the element
    TN_SHAPE_STRUCT = 9,    // struct<Point>{x:f32,y:f32}: the fields
    TN_SHAPE_REF = 10,      // ref<demo.Counter/1>
    TN_SHAPE_BOX = 11,      // box<demo.Mesh/1>
    TN_SHAPE_FUNCTION = 12, // fn<i32(str)>: the call
    TN_SHAPE_CALL = 13,     // i32(str): the result, and then the arguments
    TN_SHAPE_RECORD = 14,   // record<Track>{name:str,speed:opt<f64>}: the fields
    TN_SHAPE_ARRAY = 15,    // array<f64,3>: the element
    TN_SHAPE_SET = 16,      // set<T>: the element
    TN_SHAPE_MAP = 17,      // map<K,V>: the key and the value
    TN_SHAPE_TUPLE = 18,    // tuple<A,B>: the elements
    TN_SHAPE_VARIANT = 19,  // variant<A,B> or expected<T,E>: the alternatives
    TN_SHAPE_DURATION = 20, // duration<i64,1/1000>
    TN_SHAPE_TIME = 21,     // time<system_clock,i64,1/1000000000>
    TN_SHAPE_HANDLE = 22,   // handle<tenon.Connection>, which only an object's state can hold
    TN_SHAPE_MAX = 0x7fffffff
} tn_shape_kind;

// All the functions below exist since ABI 1.1. tn_shape_parse, tn_shape_text and tn_shape_part are
// in value.h.

TN_API tn_shape_kind tn_shape_kind_of(tn_shape shape) TN_NOEXCEPT;

// Returns the name of a struct, a record, an enum, a box, a handle or a time's clock, or the type
// that a ref's object must have. For a variant it is "variant" or "expected", and for a path
// "path". The text lasts as long as the process.
TN_API const char* tn_shape_name(tn_shape shape) TN_NOEXCEPT;

// Returns the name of the field, the enumerator or the alternative at `index`, or null past the
// last. The text lasts as long as the process.
TN_API const char* tn_shape_label(tn_shape shape, size_t index) TN_NOEXCEPT;

// Returns the enumerator at `index`, or none past the last.
TN_API tn_value tn_shape_enumerator(tn_shape shape, size_t index) TN_NOEXCEPT;

// Returns the offset in bytes of the field at `index` of a struct.
TN_API size_t tn_shape_offset(tn_shape shape, size_t index) TN_NOEXCEPT;

// Returns the type of a number, or the type in which an enum, a duration or a time is stored.
TN_API tn_number tn_shape_number(tn_shape shape) TN_NOEXCEPT;

// Returns the number of elements of an array.
TN_API size_t tn_shape_length(tn_shape shape) TN_NOEXCEPT;

// Gives the length of one tick of a duration or a time, as a fraction of a second. Returns false
// for any other shape.
TN_API bool tn_shape_tick(tn_shape shape, uint64_t* numerator, uint64_t* denominator) TN_NOEXCEPT;

TN_END_C
