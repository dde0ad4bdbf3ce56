// Properties, links and children, reached by name.
#pragma once

#include "object/code/entry.hpp"

namespace tenon::core {

// On the object of `entry`.
void set_property(const Entry& entry, const char* name, tn_value value);

} // namespace tenon::core
