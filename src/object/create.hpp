// Creating an object: its constructors, its post_init hooks, its settings and its start hooks.
#pragma once

#include "lifetime/entry.hpp"

namespace tenon::core {

// Creates an object of the class that `entry` has entered, even if the type is a singleton. The
// caller gets its one reference.
tn_object* create_object(const Entry& entry);

} // namespace tenon::core
