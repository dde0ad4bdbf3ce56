// Writing values as text for people.
#pragma once

#include <string>

#include <tenon/value.h>

namespace tenon::core {

// If `names_enumerators` is false, an enumerator that is alone or only in lists is given as a
// number.
std::string format(tn_value value, bool names_enumerators = true);

// Describes a value in a few words for an error message, such as "a list".
std::string describe(tn_value value);

} // namespace tenon::core
