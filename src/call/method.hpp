// Calling methods by name, and function objects, with dynamic values. These are the slow paths,
// which convert arguments; tenon/detail/shortcut.h has the fast path.
#pragma once

#include <tenon/quark.h>

#include "value/value.hpp"

namespace tenon::core {

// Calls the method of `target` whose interned name is `method`, and returns its result. This is
// tn_object_call_quark(), except that it throws on failure.
OwnedValue call_method(tn_object& target, tn_quark method, const tn_value* arguments,
                       std::size_t count);

} // namespace tenon::core
