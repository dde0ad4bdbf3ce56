// Handles to helpers.
#pragma once

#include "call/helper_table.hpp"

namespace tenon::core {

// Among the helpers of one plugin, or of all. `signature` may be null. The caller gets a reference.
tn_helper* find_helper(tn_runtime& runtime, std::optional<std::string_view> plugin,
                       const char* name, const char* signature);

} // namespace tenon::core
