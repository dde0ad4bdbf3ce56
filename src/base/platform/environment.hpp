// Reads environment variables.
#pragma once

#include <cstdlib>
#include <string>

namespace tenon::core {

// Returns an empty string if the variable is not set, or if the program has raised privileges.
inline std::string environment(const char* name) {
    const char* const value = secure_getenv(name);
    return value ? value : "";
}

} // namespace tenon::core
