// Suggestions for misspelt names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::core {

// The end of an error message: "; did you mean a or b?", or nothing if no name is close.
std::string suggest(std::string_view wanted, const std::vector<std::string_view>& names);

} // namespace tenon::core
