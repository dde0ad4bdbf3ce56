// A validated private copy of a plugin's file. Making one runs none of its code.
#pragma once

#include <string>

#include "base/platform/file.hpp"
#include "plugin/manifest.hpp"

namespace tenon::core {

struct Image {
    static Image read(const std::string& path);

    std::string path; // Of the original, made absolute.
    std::string file_name;
    FileStamp stamp;
    File copy;
    Manifest manifest;
};

} // namespace tenon::core
