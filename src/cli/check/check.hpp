// Implements `tenon check`, which tries a plugin in a child process and reports what goes wrong.
#pragma once

#include <string>

namespace tenon::cli {

// Checks the plugin file `plugin`. Returns 1 if there is a hazard, and otherwise 0. Each step, such
// as loading the plugin or creating one object, may take `timeout_seconds`.
int check(const std::string& plugin, double timeout_seconds);

} // namespace tenon::cli
