// Wraps the dynamic linker. Libraries' initialisers and finalisers run inside these functions, so
// hold no lock when calling them.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace tenon::core::linker {

struct Close {
    void operator()(void* library) const noexcept;
};
using Library = std::unique_ptr<void, Close>;

enum class Scope : std::uint8_t { Local, Global };

Library open(const std::string& path, Scope scope = Scope::Local);

// Returns the mapped library with this soname or path, or null if there is none.
Library find_mapped(const std::string& soname) noexcept;

// Returns the path under which the library was first opened.
std::string_view path_of(const Library& library) noexcept;

// The addresses that a library occupies.
struct Extent {
    bool contains(std::uintptr_t address) const noexcept {
        return begin <= address && address < end;
    }

    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
};

// Returns the file name, without its directory, of the program or library that holds the address.
std::string file_name_at(std::uintptr_t address);

// Returns null if the library has no such symbol.
void* symbol(const Library& library, const char* name) noexcept;

// Returns true if the program, or a library that was opened with Scope::Global, has the symbol.
bool has_global_symbol(const char* name) noexcept;

// Returns the path of each mapped library, and a path that leads to the program's file.
std::set<std::string> mapped_files();

// Returns the directories that the linker searches when no run path or variable says otherwise.
std::vector<std::string> system_directories();

// Returns true if the library is mapped. First opens and closes it again, which lets the linker
// unmap a closed library that nothing keeps any longer.
bool is_mapped(const std::string& path) noexcept;

// Keeps the library that contains `address` mapped for ever. The call is quick if an address in the
// same page has been passed before.
void keep_mapped(const void* address);

// Returns this process's architecture, as the field e_machine of an ELF header gives it.
std::uint16_t machine() noexcept;

} // namespace tenon::core::linker
