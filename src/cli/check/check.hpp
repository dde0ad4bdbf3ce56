// Implements `tenon check`, which tries a plugin in a child process and reports what goes wrong.
#pragma once

#include "cli/check/trial.hpp"

namespace tenon::cli {

// Returns 1 if the plugin has a hazard, and otherwise 0.
int check(const CheckOptions& options);

} // namespace tenon::cli
