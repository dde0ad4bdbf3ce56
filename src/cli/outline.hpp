// Converts plugins' manifests to the JSON that docs/command.md describes.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/common/words.hpp"

namespace tenon::cli {

using Json = nlohmann::ordered_json;

// Reads the manifests of the plugins at `paths` into the JSON array `plugins`. A path may name a
// plugin or a directory of plugins. A file that cannot be read is reported on standard error and
// left out, and `are_complete` becomes false.
struct Outlines {
    explicit Outlines(const Words& paths);

    Json plugins = Json::array();
    bool are_complete = true;
};

inline std::string text_at(const Json& object, const char* key) { return object.value(key, ""); }

} // namespace tenon::cli
