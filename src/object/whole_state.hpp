// An object's whole state as one value, which is a map from names to values.
#pragma once

#include "object/state.hpp"

namespace tenon::core {

// Fails unless `state` is a map with strings as keys, and the layout's objects can be given one.
void check_whole_state(const Layout& layout, tn_value state);

// Writes `state` into the new object that `entry` is a call on. Entries whose names are among
// `arguments` have been passed to its constructor, and need no other place.
void apply_whole_state(const Entry& entry, tn_value state, const NamedValues& arguments);

} // namespace tenon::core
