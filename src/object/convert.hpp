// Giving dynamic values the form that a shape needs.
#pragma once

#include "object/value.hpp"

namespace tenon::core {

bool conforms_in_full(tn_value value, const Shape& shape);

// Whether code that expects `shape` can take the value as it is.
inline bool conforms(tn_value value, const Shape& shape) {
    const NumberInfo& info = number_info[shape.number];
    if (shape.form != Shape::Form::Number || info.kind == TN_KIND_FLOAT)
        return conforms_in_full(value, shape);
    const auto min = static_cast<std::uint64_t>(info.min);
    return value.tag == info.kind && value.as.u - min <= info.max - min;
}

// A conforming, owned equivalent; or a failure that says why there is none.
OwnedValue convert(tn_value value, const Shape& shape);

} // namespace tenon::core
