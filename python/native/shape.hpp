// Keeps what this module has learnt about each shape, since conversions ask the same very often.
#pragma once

#include <vector>

#include <tenon/tenon.h>

#include "cpython.hpp"

namespace tenon::python {

// A Shape lasts as long as the process, as Tenon's own shapes do.
class Shape {
public:
    static const Shape& of(tn_shape id);
    static const Shape& parse(const char* signature);
    static const Shape& any();

    const Shape& part(std::size_t index = 0) const noexcept { return *parts[index]; }
    bool is_time() const noexcept { return kind == TN_SHAPE_DURATION || kind == TN_SHAPE_TIME; }
    bool has_labels() const noexcept {
        return kind == TN_SHAPE_ENUM || kind == TN_SHAPE_STRUCT || kind == TN_SHAPE_RECORD ||
               kind == TN_SHAPE_VARIANT;
    }

    // Returns the signature that Python code declares for this call. It has `any` for each argument
    // that holds a struct, an enum or a variant. So a reload may add fields or enumerators, and the
    // code still gets them all.
    const Shape& for_callback() const;

    // Returns the signature for a message, with only the names of structs and enums.
    std::string brief() const;

    // These give the class of a struct, a record or an enum, and the names of a class's fields.
    PyObject* python_class() const;
    PyObject* attribute(std::size_t index) const;

    Ref python_id() const { return make_int(id); }

    tn_shape id = 0;
    tn_shape_kind kind = TN_SHAPE_VOID;
    tn_number number = TN_I8;
    bool is_path = false;
    std::vector<const Shape*> parts;

    // If this is an integer, these are its least and its greatest value that a `long long` holds.
    // For other shapes the range is empty.
    long long least = 1;
    long long greatest = 0;

private:
    mutable const Shape* for_callback_ = nullptr;
    mutable Ref class_;
    mutable Ref attributes_;
};

struct NumberInfo {
    const char* format; // Its code in Python's modules `struct` and `array`.
    std::size_t size;
};

inline constexpr NumberInfo number_info[] = {{"b", 1}, {"h", 2}, {"i", 4}, {"q", 8}, {"B", 1},
                                             {"H", 2}, {"I", 4}, {"Q", 8}, {"f", 4}, {"d", 8}};

// These read and write one number in memory. `value` must fit the type.
tn_value load_number(tn_number number, const void* from) noexcept;
void store_number(tn_number number, tn_value value, void* to) noexcept;

// Returns the kind of tn_value that holds such a number.
tn_kind kind_of_number(tn_number number) noexcept;

} // namespace tenon::python
