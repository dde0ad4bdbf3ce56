// Giving dynamic values the form that a shape needs.
#pragma once

#include <tenon/type.h>

#include "object/values/value.hpp"

namespace tenon::core {

// For a value that the shape's sieve has stopped.
bool conforms_in_full(tn_value value, const Shape& shape);

// Whether code that expects `shape` can take the value as it is.
inline bool conforms(tn_value value, const Shape& shape) {
    return tn_sieve_passes(&shape.sieve, &value) || conforms_in_full(value, shape);
}

// A conforming, owned equivalent; or a failure that says why there is none. The transforms of
// `runtime`, unless it is null, come before the built-in conversions.
OwnedValue convert(tn_value value, const Shape& shape, tn_runtime* runtime = nullptr);

} // namespace tenon::core
