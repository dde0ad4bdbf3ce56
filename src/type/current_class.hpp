// Finds the class that currently implements a type. An unload or a reload may free that class at
// any moment, unless a running call has entered it. So these functions begin such a call and return
// its frame, which the caller must end.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Begins a call on the type's current class, and returns its frame. Loads the type's plugin first
// if it has only been scanned. Returns null if the plugin is neither loaded nor known from a scan.
tn_frame* try_enter_class(const tn_type& type);

// Like try_enter_class(), but fails instead of returning null.
tn_frame* enter_class(const tn_type& type);

// Begins a call on the class called `name`, which the class `heir` has named as its parent, a
// prerequisite or an interface, and returns the frame. A class in the same binary as `heir` is
// preferred. Returns null if no class has the name. If several other binaries have it, this fails
// unless `any_will_do` is true.
tn_frame* enter_base(const Class& heir, std::string_view name, bool any_will_do = false);

} // namespace tenon::core
