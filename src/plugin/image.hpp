// A plugin's code, validated and ready to be opened. Making one runs none of it.
#pragma once

#include "base/platform/file.hpp"
#include "plugin/linkage.hpp"
#include "plugin/manifest.hpp"

namespace tenon::core {

struct Module;

// Where a plugin's code comes from: a file, or else the program itself.
struct Origin {
    std::string version;
    std::string path; // Made absolute.
    FileStamp stamp;  // Of the file that was read, so blank in the catalogue.
    const Module* linked = nullptr;
};

struct Image {
    enum class Mapping : std::uint8_t { Copy, InPlace };

    static Image read(const std::string& path, Mapping mapping);
    static Image read(const Origin& origin);

    Origin origin;
    std::string label; // For error messages.
    Mapping mapping = Mapping::Copy;
    File file;                   // A private copy, unless it has a claim.
    std::shared_ptr<void> claim; // To be the only one that maps the original.
    Linkage linkage;
    Manifest manifest;
};

} // namespace tenon::core
