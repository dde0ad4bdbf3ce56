// Reading values from text that people type.
#pragma once

#include <string_view>

#include "value/value.hpp"

namespace tenon::core {

// Returns an owned value of that shape, or fails with the reason why the text is not one.
OwnedValue parse(std::string_view text, const Shape& shape);

} // namespace tenon::core
