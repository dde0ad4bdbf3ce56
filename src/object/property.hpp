// Getting and setting an object's properties, links and children by name.
#pragma once

#include "lifetime/entry.hpp"

namespace tenon::core {

// Sets a property of the object that `entry` has entered, and emits "notify".
void set_property(const Entry& entry, const char* name, tn_value value);

} // namespace tenon::core
