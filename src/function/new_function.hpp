// Creating and destroying function objects.
#pragma once

#include <tenon/function.h>

#include "lifetime/owner.hpp"

namespace tenon::core {

// Does the work of tn_function_new, for code that belongs to `owner`.
Object& make_function(const Owner& owner, const tn_function_desc& desc);

} // namespace tenon::core
