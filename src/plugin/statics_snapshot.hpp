// Finds the statics whose values a reload leaves behind, by comparing a plugin's variables with a
// copy of them. The plugin's table of symbols says where each variable lies.
#pragma once

#include "base/platform/mapped_library.hpp"
#include "library/elf_file.hpp"
#include "type/definition.hpp"

namespace tenon::core {

class StaticsSnapshot {
public:
    // Copies the plugin's variables, or the first MiB of them.
    explicit StaticsSnapshot(const MappedLibrary& plugin);

    // Returns the sorted names of the variables whose bytes now differ, except those of Tenon and
    // of the C++ library, and those that are `listed`. `file` is the plugin's file.
    std::vector<std::string> changed_since(const ElfFile& file, const Definitions& listed) const;

private:
    std::uintptr_t base_;
    std::uintptr_t start_;
    std::string bytes_;
};

} // namespace tenon::core
