// The signal "notify", which says that a property has been set, and holding it back for a while.
#pragma once

#include <string_view>

#include "lifetime/entry.hpp"

namespace tenon::core {

// Emits the signal on the object that `entry` has entered. While the object's notifications are
// frozen, it only remembers the property.
void notify(const Entry& entry, std::string_view property);

} // namespace tenon::core
