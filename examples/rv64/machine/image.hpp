// Loading a guest's ELF file.
#pragma once

#include <span>
#include <string>

#include "interfaces.hpp"

namespace rv64 {

struct Image {
    // Copies its segments into RAM, whatever their permissions.
    Image(const std::string& path, std::span<char> ram);

    u64 entry = 0;
    u64 tohost = 0; // Zero if there is no such symbol.
    u32 tohost_size = 8;
};

} // namespace rv64
