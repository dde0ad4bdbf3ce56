// Plugins' manifests, as the JSON that docs/command.md describes.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"

namespace tenon::cli {

using Json = nlohmann::ordered_json;

// Of files, and of the plugins in directories. What cannot be read is complained of, and left out.
struct Outlines {
    explicit Outlines(const Words& paths);

    Json plugins = Json::array();
    bool are_complete = true;
};

inline std::string text_at(const Json& object, const char* key) { return object.value(key, ""); }

} // namespace tenon::cli
