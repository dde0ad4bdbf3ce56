// Getting and setting an object's properties, links and children by name.
#pragma once

#include "lifetime/entry.hpp"

namespace tenon::core {

// Sets the property `name` of the object that `entry` is a call on, and emits the signal "notify".
void set_property(const Entry& entry, const char* name, tn_value value);

} // namespace tenon::core
