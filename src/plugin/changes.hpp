// What differs between two manifests, and what that would mean for a reload.
#pragma once

#include "plugin/manifest.hpp"

namespace tenon::core {

struct Change {
    tn_effect effect;
    std::string type;
    std::string text;
};

std::vector<Change> find_changes(const Manifest& old, const Manifest& next);

} // namespace tenon::core
