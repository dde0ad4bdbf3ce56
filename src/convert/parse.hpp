// Reading values from text that people type.
#pragma once

#include <string_view>

#include "value/value.hpp"

namespace tenon::core {

// Parses `text` into an owned value of the type `shape`, or fails with the reason why it cannot.
OwnedValue parse(std::string_view text, const Shape& shape);

} // namespace tenon::core
