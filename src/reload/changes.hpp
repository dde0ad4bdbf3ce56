// Lists what differs between two manifests, and what that would mean for a reload. This is what
// `tenon diff` prints.
#pragma once

#include "plugin/manifest.hpp"

namespace tenon::core {

struct Change {
    tn_effect effect;
    std::string type; // The type's name, or empty for a change to the plugin as a whole.
    std::string text;
};

using ManifestPair = std::pair<const Manifest*, const Manifest*>; // The old manifest comes first.

// Lists the changes from `old` to `next`. `others` are the plugins that are replaced at the same
// time.
std::vector<Change> find_changes(const Manifest& old, const Manifest& next,
                                 std::span<const ManifestPair> others = {});

} // namespace tenon::core
