// A box wraps a value that Tenon cannot look into, with the functions that copy and free it.
#pragma once

#include <string_view>

#include <tenon/object.h>

namespace tenon::core {

// Returns the name of the type of the box's contents. Fails if the object is not a box.
std::string_view boxed_name(const tn_object* box);

// Returns whether the box's contents are of the type called `name`, or of a type derived from it.
// Fails if the object is not a box.
bool is_box_of(const tn_object* box, std::string_view name);

} // namespace tenon::core
