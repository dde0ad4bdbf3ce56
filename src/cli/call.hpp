// Implements `tenon call` and `tenon ffi`, which each make one call and print its result.
#pragma once

#include "cli/common/words.hpp"

namespace tenon::cli {

// Creates an object of a plugin's type, applies the NAME=VALUE `settings`, and calls one method.
// Returns the exit status.
int call(const std::string& plugin, const std::string& type, const std::string& method,
         const Words& arguments, const Words& settings);

// Calls a C function in any shared library, and returns the exit status.
int ffi(const std::string& library, const std::string& signature, const Words& arguments);

} // namespace tenon::cli
