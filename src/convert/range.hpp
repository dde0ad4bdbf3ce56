// Checking a number against the minimum and the maximum of a property.
#pragma once

#include "type/definition.hpp"

namespace tenon::core {

// For both of these, the value must already have the property's shape.
bool is_in_range(const Property& property, tn_value value) noexcept;
void check_range(const Property& property, tn_value value);

} // namespace tenon::core
