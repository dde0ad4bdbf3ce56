#pragma once

#include <cstdlib>
#include <string>

namespace tenon::core {

// Empty if it is not set, and in a program that runs with raised privileges.
inline std::string environment(const char* name) {
    const char* const value = secure_getenv(name);
    return value ? value : "";
}

} // namespace tenon::core
