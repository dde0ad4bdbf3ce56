// Suggests corrections for misspelt names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::core {

// Returns an ending for an error message, such as "; did you mean a or b?". Returns an empty string
// if none of `names` is close to `wanted`.
std::string suggest(std::string_view wanted, const std::vector<std::string_view>& names);

} // namespace tenon::core
