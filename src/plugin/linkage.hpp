// A plugin's ties to other libraries.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/platform/linker.hpp"

namespace tenon::core {

class ElfFile;

struct Obstacle {
    std::string text;
    const char* remedy;
};

// What could make the dynamic linker keep a library that has been closed, the most certain first.
std::vector<Obstacle> obstacles_to_unmapping(const ElfFile& file);

struct Linkage {
    static Linkage of(const ElfFile& file);

    // The linker takes $ORIGIN from the path that it is given, which is not the original's. So this
    // opens what lies there first, and the linker then knows those libraries by their sonames. Adds
    // to `stale` each one on the run path that has changed since it was mapped.
    std::vector<linker::Library> open_neighbours(const std::string& original,
                                                 std::vector<std::string>& stale) const;

    std::vector<std::string> needed;
    std::string run_path;

    // Why its code may be called after everything that Tenon tracks has gone, if it may.
    std::optional<Obstacle> loose_end;
};

} // namespace tenon::core
