// Checking a dynamic value against a shape, and converting it to that shape.
#pragma once

#include <tenon/type.h>

#include "value/value.hpp"

namespace tenon::core {

// Is the slow half of conforms(), for a value that has failed the shape's quick check.
bool conforms_in_full(tn_value value, const Shape& shape);

// Returns whether code that expects `shape` can take the value as it is.
inline bool conforms(tn_value value, const Shape& shape) {
    return tn_sieve_passes(&shape.quick_check, &value) || conforms_in_full(value, shape);
}

// Returns an owned, equal value of that shape, or fails with the reason why there is none. Unless
// `runtime` is null, the conversions that users have registered with it come before Tenon's own.
OwnedValue convert(tn_value value, const Shape& shape, tn_runtime* runtime = nullptr);

} // namespace tenon::core
