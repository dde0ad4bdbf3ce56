// Guesses which of a carried value's numbers are file descriptors.
#pragma once

#include <vector>

#include <tenon/value.h>

namespace tenon::core {

// The descriptors that an object's old state and its new one may both hold.
struct SharedDescriptors {
    // These lie in members that get the constructor's value before the destructor runs. The
    // destructors of their elements could close them.
    std::vector<int> in_elements;
    // The object's own destructor could close these.
    std::vector<int> in_state;
};

// Adds to `found` each integer in `value` that is an open descriptor. One that lies in a container
// does not count if the same part of the other elements is plainly other data.
void add_possible_descriptors(tn_value value, std::vector<int>& found);

} // namespace tenon::core
