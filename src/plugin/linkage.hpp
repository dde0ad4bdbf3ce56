// What a plugin's file says about other libraries: which it needs, and what could keep it mapped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/platform/linker.hpp"
#include "library/elf_file.hpp"

namespace tenon::core {

// One reason why a plugin may stay mapped, and what its author can do about it.
struct Obstacle {
    std::string text;
    const char* remedy;
};

// Returns the reasons why the dynamic linker might keep `file` mapped after dlclose(), the most
// certain first.
std::vector<Obstacle> obstacles_to_unmapping(const ElfFile& file);

struct Linkage {
    static Linkage of(const ElfFile& file);

    // Opens the libraries that the plugin finds through $ORIGIN, relative to its `original` path.
    // The plugin is loaded from a private copy, for which $ORIGIN is wrong, but the dynamic linker
    // finds libraries that are already open by their sonames. Adds to `stale` each needed library
    // whose file has changed since it was mapped.
    std::vector<linker::Library> open_neighbours(const std::string& original,
                                                 std::vector<std::string>& stale) const;

    std::vector<std::string> needed;
    std::string run_path;

    // Set if the plugin imports a function, such as pthread_create, that could run the plugin's
    // code without a pin, and so after the plugin has been unmapped.
    std::optional<Obstacle> untracked_use;
};

} // namespace tenon::core
