// The signal "notify", which says that a property has been set, and holding it back for a while.
#pragma once

#include <string_view>

#include "lifetime/entry.hpp"

namespace tenon::core {

// Emits "notify" for `property` on the object that `entry` is a call on. While the object's
// notifications are frozen, only remembers the property, to notify it when they are thawed.
void notify(const Entry& entry, std::string_view property);

} // namespace tenon::core
