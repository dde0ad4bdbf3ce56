// Creating an object: its constructors, its post_init hooks, its settings and its start hooks.
#pragma once

#include "lifetime/entry.hpp"
#include "object/state.hpp"

namespace tenon::core {

// Both functions create an object of the class whose gate `entry` is inside, even if the type is a
// singleton. The caller owns the object's only reference.

// Takes every step of a creation. `state`, unless it is null, is as for tn_type_create_from.
tn_object* create_object(const Entry& entry, const tn_value* state = nullptr,
                         bool stays_stopped = false);

// Runs only the constructors. The class must have been built.
Object& construct_object(const Entry& entry, const NamedValues& arguments);

} // namespace tenon::core
