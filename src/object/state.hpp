// Running every level's code on one state of an object. `entry` is the frame in which that code
// runs and raises its errors.
#pragma once

#include "lifetime/entry.hpp"
#include "type/layout.hpp"

namespace tenon::core {

// Runs the constructors and sets the properties' defaults, from the root down. If that fails, the
// levels that were built are destroyed again.
void construct_state(const Entry& entry, const Layout& layout, void* state);

// Runs the destructors, from the most derived level up. Their errors go to the error handler.
void destroy_state(const Entry& entry, const Layout& layout, void* state) noexcept;

// `data` is the pointer that the code of the property's level is given. The property must be
// readable.
OwnedValue read_property(const Property& property, void* data);

// The property must be writable, and the value must have its shape. Its range is not checked.
void write_property(const Property& property, void* data, tn_value value);

} // namespace tenon::core
