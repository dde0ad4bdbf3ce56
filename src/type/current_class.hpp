// Getting from a type to the class that now serves it. An unload or a reload may free that class at
// any moment, unless a frame names it, so these functions return a frame inside the class's gate.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Loads the type's plugin if the type is only in the catalogue. Returns null if it is neither there
// nor loaded.
tn_frame* try_enter_class(const tn_type& type);

// Like try_enter_class(), but fails instead of returning null.
tn_frame* enter_class(const tn_type& type);

// Enters the class that `heir` means by the name of a parent, a prerequisite or an interface. A
// class of its own binary comes first. Returns null if there is none. If several other binaries
// have the name, it fails unless `any_will_do`.
tn_frame* enter_base(const Class& heir, std::string_view name, bool any_will_do = false);

} // namespace tenon::core
