// Values from text that people type.
#pragma once

#include <string_view>

#include "object/values/value.hpp"

namespace tenon::core {

// An owned value that conforms to `shape`; or a failure that says why there is none.
OwnedValue parse(std::string_view text, const Shape& shape);

} // namespace tenon::core
