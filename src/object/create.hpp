// Creating an object: its constructors, its post_init hooks, its settings and its start hooks.
#pragma once

#include "lifetime/entry.hpp"

namespace tenon::core {

// Creates an object of the class whose gate `entry` is inside, even if the type is a singleton. The
// caller owns the object's only reference.
tn_object* create_object(const Entry& entry);

} // namespace tenon::core
