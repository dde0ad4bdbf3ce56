// What Tenon knows about the functions that a plugin may import.
#pragma once

#include <string_view>

namespace tenon::core {

// Returns true for the soname of a part of the C and C++ runtimes, or of Tenon.
bool is_runtime_library(std::string_view soname) noexcept;

// Returns true if the C and C++ runtimes, a sanitiser or Tenon provide the symbol. `name` must end
// with a NUL.
bool is_runtime_symbol(std::string_view name);

// Returns true for the mangled name of something in the C++ library's own namespaces.
bool is_standard_name(std::string_view name) noexcept;

// If the runtimes' function or variable `import` keeps a pointer to its user's code or data,
// returns a phrase such as "install a signal handler". Otherwise returns null.
const char* risk_of(std::string_view import) noexcept;

// Describes a library's function that registers something by name, for as long as the process
// lives, and fails when it is given that name again.
struct Registration {
    std::string_view prefix; // The function's symbol begins with this.
    const char* what;
    bool is_protobuf = false;
};
const Registration* registration_by(std::string_view import) noexcept;

} // namespace tenon::core
