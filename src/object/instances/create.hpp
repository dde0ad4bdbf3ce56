// From a type to the class that now serves it.
#pragma once

#include "object/code/gate.hpp"

namespace tenon::core {

// Enters the class's gate, and gives a frame that names it. Null if the type is not loaded.
tn_frame* try_enter_class(const tn_type& type);

// The same, but fails.
tn_frame* enter_class(const tn_type& type);

} // namespace tenon::core
