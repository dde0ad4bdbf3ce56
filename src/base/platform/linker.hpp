// The dynamic linker. Initialisers and finalisers run inside these calls, so hold no lock.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace tenon::core::linker {

struct Close {
    void operator()(void* library) const noexcept;
};
using Library = std::unique_ptr<void, Close>;

enum class Scope : std::uint8_t { Local, Global };
enum class Binding : std::uint8_t { Now, Lazy };

Library open(const std::string& path, Scope scope = Scope::Local, Binding binding = Binding::Now);

// Null unless a library with that soname or path is mapped.
Library find_mapped(const std::string& soname) noexcept;

// The path under which it was first opened.
std::string_view path_of(const Library& library) noexcept;

// Null if missing.
void* symbol(const Library& library, const char* name) noexcept;

// Also lets the linker unmap a closed library whose last obstacle has gone.
bool is_mapped(const std::string& path) noexcept;

// Keeps the library that contains `address` mapped for ever. Quick for a page seen before.
void keep_mapped(const void* address);

// The e_machine of this process.
std::uint16_t machine() noexcept;

} // namespace tenon::core::linker
