// Turns Tenon's values into Python objects.
#pragma once

#include "shape.hpp"

namespace tenon::python {

Ref decode_in_full(tn_value value, const Shape& shape);

// A value knows its own struct, enum, variant or time. `shape` adds only what the value cannot say:
// that a string is a path, or a list is a tuple or a set. It may be out of date after a reload.
inline Ref decode(tn_value value, const Shape& shape) {
    if (value.tag == TN_KIND_INT && shape.kind == TN_SHAPE_NUMBER)
        return Ref::adopt(PyLong_FromLongLong(value.as.i));
    return decode_in_full(value, shape);
}

} // namespace tenon::python
