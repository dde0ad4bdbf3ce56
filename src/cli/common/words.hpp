// Names the list of strings that the command uses for arguments, names and paths.
#pragma once

#include <string>
#include <vector>

namespace tenon::cli {

using Words = std::vector<std::string>;

} // namespace tenon::cli
