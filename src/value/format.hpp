// Writing values as text for people.
#pragma once

#include <string>

#include <tenon/value.h>

namespace tenon::core {

std::string format(tn_value value);

// Describes a value in a few words for an error message, such as "a list".
std::string describe(tn_value value);

} // namespace tenon::core
