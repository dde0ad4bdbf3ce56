// Implements `tenon check`, which tries a plugin in a child process and reports what goes wrong.
#pragma once

#include <string>

namespace tenon::cli {

// Returns 1 if it finds a hazard, and otherwise 0. The timeout applies to each step of the trial.
int check(const std::string& plugin, double timeout_seconds);

} // namespace tenon::cli
