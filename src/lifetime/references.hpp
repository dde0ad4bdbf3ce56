// Counting references to objects: tn_object_retain and tn_object_release, and objects that are
// exempt from counting.
#pragma once

#include "lifetime/header.hpp"

namespace tenon::core {

// Takes over the object's only reference. From now on, retains and releases of the object need not
// balance, and never destroy it.
void make_immortal(Object& object) noexcept;

// Undoes make_immortal(), and gives up the reference that it took. If the object was released more
// often than it was retained meanwhile, it stays immortal.
void make_mortal(Object& object) noexcept;

// Call this when an object's reference count is about to reach zero or to overflow. If the object
// is immortal, resets the count to a value far from both and returns true. Otherwise returns false.
bool reset_if_immortal(Object& object) noexcept;

} // namespace tenon::core
