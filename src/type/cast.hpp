// The slow path of casting an object and of looking up its methods for an interface, taken when the
// inline caches in its tn_gate miss.
#pragma once

#include <tenon/quark.h>

#include "lifetime/header.hpp"

namespace tenon::core {

// Returns whether the object is of the type called `name`, descends from it or implements it.
// Returns false for a function or a box.
bool is_a(Object& object, tn_quark name);

} // namespace tenon::core
