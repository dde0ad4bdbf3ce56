// Handles to helpers, and the C API for calling them. A handle pins no code, so holding one never
// keeps a plugin mapped.
#pragma once

#include "call/helper_table.hpp"

namespace tenon::core {

// Finds the helper `name` in `plugin`, or in the host and every plugin if `plugin` is nullopt.
// Returns a handle that the caller owns. Unless `signature` is null, the helper must have that
// signature.
tn_helper* find_helper(tn_runtime& runtime, std::optional<std::string_view> plugin,
                       const char* name, const char* signature);

} // namespace tenon::core
