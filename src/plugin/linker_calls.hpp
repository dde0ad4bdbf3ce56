// A private copy calls Tenon's versions of dlopen and dladdr. They answer as the C library would if
// the plugin's original had been opened.
#pragma once

#include <string>

namespace tenon::core {

// Records that the library which the dynamic linker knows as `copy` is a copy of `original`.
void note_original(const std::string& copy, const std::string& original);
void forget_original(const std::string& copy) noexcept;

} // namespace tenon::core
