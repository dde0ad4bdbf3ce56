// Adding children, links and properties to an object, and taking them away.
#pragma once

#include "lifetime/header.hpp"

namespace tenon::core {

// Unparents the object's children, the last added first, and then drops its links and its own
// properties.
void remove_all_members(Object& object) noexcept;

// Runs the object's unparent hooks, and passes their errors to the error handler.
void run_unparent_hooks(Object& child);

} // namespace tenon::core
