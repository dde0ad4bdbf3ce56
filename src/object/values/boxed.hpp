// Boxed values.
#pragma once

#include <string_view>

#include "object/types/layout.hpp"

namespace tenon::core {

Layout& box_layout();

// These fail if it is not a box.
std::string_view boxed_name(const tn_object* box);
bool is_box_of(const tn_object* box, std::string_view name);

} // namespace tenon::core
