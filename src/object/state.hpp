// Constructs and destroys an object's state, and reads and writes its properties. A state has one
// level for the object's type and one for each ancestor. `entry` is the call in which the levels'
// code runs and raises its errors.
#pragma once

#include "lifetime/entry.hpp"
#include "type/layout.hpp"

namespace tenon::core {

using NamedValues = std::map<tn_quark, OwnedValue>;

// Runs the constructors and sets the properties' defaults, beginning with the root ancestor's. If
// that fails, the levels that were built are destroyed again. `arguments` must have a value of
// the right type for each parameter of the constructors.
void construct_state(const Entry& entry, const Layout& layout, void* state,
                     const NamedValues& arguments);

// Runs the destructors, from the most derived level up. Their errors go to the error handler.
void destroy_state(const Entry& entry, const Layout& layout, void* state) noexcept;

// Returns the property's value, from its field or its getter. `data` points to the part of the
// object's state that belongs to the type that declares the property. The property must be
// readable.
OwnedValue read_property(const Property& property, void* data);

// Stores `value` in the property's field, or passes it to the setter. `data` is as for
// read_property(). The property must be writable, and `value` must already have the property's
// shape. Its range is not checked.
void write_property(const Property& property, void* data, tn_value value);

} // namespace tenon::core
