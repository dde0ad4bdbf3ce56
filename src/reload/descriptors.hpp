// Guesses which of a carried value's numbers are file descriptors.
#pragma once

#include <vector>

#include <tenon/value.h>

namespace tenon::core {

// Adds to `found` each integer in `value` that is an open descriptor. One that lies in a container
// counts only if the same part of every other element is an open descriptor too, or is negative.
void add_possible_descriptors(tn_value value, std::vector<int>& found);

} // namespace tenon::core
