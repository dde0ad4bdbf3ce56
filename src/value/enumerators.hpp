// Finding the value of one enum that means the same as a value of another version of that enum.
#pragma once

#include "value/value.hpp"

namespace tenon::core {

// Returns the enumerator of `to` that has this name, or fails.
tn_value enumerator_named(std::string_view name, const Shape& to);

// Returns the value of `to` that corresponds to `value`, which is marked as one of another enum.
// Fails instead of ever giving another enumerator.
tn_value translate_enumerator(tn_value value, const Shape& to);

// Fails, saying that the enum `to` has no value `text`, and listing those that it has.
[[noreturn]] void no_enumerator(std::string_view text, const Shape& to);

} // namespace tenon::core
