// Shape, which describes the type of a value or of a call.
#pragma once

#include <cstddef>
#include <string_view>

#include <tenon/shape.h>
#include <tenon/value.hpp>

namespace tenon {

// A parsed signature. It is as cheap to copy as a number, and lasts as long as the process. shape.h
// lists the kinds, and says what the parts of each are.
class Shape {
public:
    Shape() = default;
    explicit Shape(tn_shape shape) noexcept : shape_(shape) {}

    // Parses a signature, such as that of a MemberInfo. Throws if it is malformed.
    static Shape parse(detail::Name signature) {
        Shape parsed;
        checked(tn_shape_parse, signature.c_str(), &parsed.shape_);
        return parsed;
    }

    // Returns the shape of a value's type or of a function type.
    template <class T> static Shape of() { return Shape(detail::shape_of<T>()); }

    tn_shape_kind kind() const noexcept { return tn_shape_kind_of(shape_); }
    std::string_view text() const noexcept { return tn_shape_text(shape_); }

    // Returns the name of a struct, an enum or a box, or of the type that a Ref's object must have.
    std::string_view name() const noexcept { return tn_shape_name(shape_); }

    // Returns the number of parts, or of enumerators.
    std::size_t size() const noexcept {
        std::size_t count = 0;
        while (tn_shape_part(shape_, count) != 0 || tn_shape_label(shape_, count)) ++count;
        return count;
    }

    // These return a part, the name of a field, an enumerator or an alternative, and an
    // enumerator's value. Past the last they return a null shape, an empty name and none.
    Shape part(std::size_t index = 0) const noexcept { return Shape(tn_shape_part(shape_, index)); }
    std::string_view label(std::size_t index) const noexcept {
        const char* const text = tn_shape_label(shape_, index);
        return text ? text : "";
    }
    Value enumerator(std::size_t index) const noexcept {
        return Value::adopt(tn_shape_enumerator(shape_, index));
    }

    explicit operator bool() const noexcept { return shape_ != 0; }
    bool operator==(const Shape& other) const noexcept { return shape_ == other.shape_; }

    // Returns the number for the C API.
    tn_shape handle() const noexcept { return shape_; }

private:
    tn_shape shape_ = 0;
};

} // namespace tenon
