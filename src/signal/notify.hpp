// The signal "notify", which says that a property has been set, and holding it back for a while.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lifetime/entry.hpp"

namespace tenon::core {

// Emits "notify" for `property` on the object that `entry` is a call on. While the object's
// notifications are frozen, only remembers the property, to notify it when they are thawed.
void notify(const Entry& entry, std::string_view property);

// Returns the properties whose notifications wait for the object to be thawed.
std::vector<std::string> deferred_notifications(const Object& object);

// Freezes the object that the proxy now stands for, as often as the proxy itself is frozen.
void renew_freezes(const Object& proxy);

} // namespace tenon::core
