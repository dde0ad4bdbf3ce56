// Checking a number against the minimum and the maximum of a property.
#pragma once

#include "type/definition.hpp"

namespace tenon::core {

inline bool can_have_range(const Shape& shape) noexcept {
    return shape.form == Shape::Form::Number || shape.is_open || shape.is_time();
}

// These check `value` against the property's minimum and maximum. If it is outside them,
// is_in_range() returns false and check_range() throws. The value must already have the property's
// type.
bool is_in_range(const Property& property, tn_value value) noexcept;
void check_range(const Property& property, tn_value value);

} // namespace tenon::core
