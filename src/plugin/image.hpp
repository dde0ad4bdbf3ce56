// An image is a plugin's file, checked and ready to be opened. Making one runs none of its code.
#pragma once

#include "base/platform/file.hpp"
#include "lifetime/module.hpp"
#include "plugin/linkage.hpp"
#include "plugin/manifest.hpp"

namespace tenon::core {

// Where a plugin's code comes from: a file, or else the program itself.
struct Origin {
    std::string version;
    std::string path; // It is absolute.
    FileStamp stamp;  // It identifies the file's contents. A catalogue entry leaves it blank.
    const Module* linked = nullptr; // It is set for a plugin that is linked into the program.
};

struct Image {
    enum class Mapping : std::uint8_t { Copy, InPlace };

    static Image read(const std::string& path, Mapping mapping);
    static Image read(const Origin& origin);

    Origin origin;
    std::string label; // It names the file in error messages.
    Mapping mapping = Mapping::Copy;

    bool must_stay_mapped = false; // The host has asked for that.

    // If `sole_right` is null, `bytes` has the file's contents until a copy has been made of them.
    // Otherwise the original is to be mapped, and no other image may map it in place until
    // `sole_right` is released, because the dynamic linker maps a file only once.
    std::string bytes;
    std::shared_ptr<void> sole_right;

    Linkage linkage;
    Manifest manifest;
};

} // namespace tenon::core
