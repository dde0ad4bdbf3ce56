// Checks that a reload leaves every connection of an object working.
#pragma once

#include <functional>

#include "signal/connection.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Returns the layout that an object will have after the reload, whether or not the object moves.
using NextLayout = std::function<const Layout&(const Object&)>;

// An emission that is queued already has the arguments of the signal as it was then. This returns
// true if the layout's method of that name can take them.
bool can_deliver(NameAndShape emission, const Layout& next);

// Fails if the new code drops a signal or a method of the object that is connected, or changes it
// so that the other end no longer fits. The reload's gates must be closed.
void check_connections(const Object& object, const NextLayout& next_of);

} // namespace tenon::core
