// Casts and bindings that the caches in a gate do not answer inline.
#pragma once

#include <tenon/quark.h>

#include "lifetime/header.hpp"

namespace tenon::core {

// Returns whether the object's type or an ancestor has that name, or it implements an interface of
// that name. It is false for a function or a box.
bool is_a(Object& object, tn_quark name);

} // namespace tenon::core
