// The manifest of a file that has been read for inspection, without being loaded.
#pragma once

#include "base/list.hpp"
#include "plugin/linkage.hpp"
#include "plugin/manifest.hpp"

struct tn_manifest final : tenon::core::Counted {
    tenon::core::Manifest parsed;
    std::vector<std::string> notes; // The raw bytes of the manifest's ELF notes.
    std::vector<tenon::core::Obstacle> hazards;
    std::optional<tenon::core::Obstacle> obstacle_to_loading_again;
    std::string sanitiser;
};

namespace tenon::core {

// Calls `describe(sources)`, which returns a vector of Item, and returns the items as a
// null-terminated list for the C API. The list owns `sources`, so the items may point into them.
template <class Item, class Source, class Describe>
const Item* const* make_described_list(std::vector<Source> sources, Describe describe) {
    const auto kept = std::make_shared<std::pair<std::vector<Source>, std::vector<Item>>>();
    kept->first = std::move(sources);
    kept->second = describe(kept->first);
    std::vector<const Item*> pointers;
    pointers.reserve(kept->second.size());
    for (const Item& each : kept->second) pointers.push_back(&each);
    return make_list(pointers, kept);
}

} // namespace tenon::core
