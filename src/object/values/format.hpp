// Values as text for people.
#pragma once

#include <string>

#include <tenon/value.h>

namespace tenon::core {

std::string format(tn_value value);

// A few words for an error message: "the string \"x\"", "a list".
std::string describe(tn_value value);

} // namespace tenon::core
