// The dynamic linker. Initialisers and finalisers run inside these calls, so hold no lock.
#pragma once

#include <cstdint>
#include <string>

namespace tenon::core::linker {

// Binds every symbol at once, and adds none to the global scope.
void* open(const std::string& path);
void close(void* library) noexcept;

// Null if missing.
void* symbol(void* library, const char* name) noexcept;

// Also lets the linker unmap a closed library whose last obstacle has gone.
bool is_mapped(const std::string& path) noexcept;

// Keeps the library that contains `address` mapped for ever. Quick for a page seen before.
void keep_mapped(const void* address);

// The e_machine of this process.
std::uint16_t machine() noexcept;

} // namespace tenon::core::linker
