// Turns Tenon's values into Python objects.
#pragma once

#include "shape.hpp"

namespace tenon::python {

// A property's value is a copy, so a change to it would be lost. Its containers are read-only.
enum class Containers : std::uint8_t { Ordinary, ReadOnly };

Ref decode_in_full(tn_value value, const Shape& shape, Containers containers);

// A value knows its own struct, enum, variant or time. `shape` adds only what the value cannot say:
// that a string is a path, or a list is a tuple or a set. It may be out of date after a reload.
inline Ref decode(tn_value value, const Shape& shape,
                  Containers containers = Containers::Ordinary) {
    if (value.tag == TN_KIND_INT && shape.kind == TN_SHAPE_NUMBER)
        return Ref::adopt(PyLong_FromLongLong(value.as.i));
    return decode_in_full(value, shape, containers);
}

} // namespace tenon::python
