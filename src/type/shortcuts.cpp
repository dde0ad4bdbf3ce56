#include "type/shortcuts.hpp"

#include <algorithm>
#include <bit>

namespace tenon::core {

// Rearranges `entries` into the direct-mapped table that calls by name read, indexed by the low
// bits of each name's quark. The size doubles until no two names share an index, but never exceeds
// 128 or eight times the number of entries. Names that still collide are left out, except for the
// last.
tn_shortcuts make_shortcuts(std::vector<tn_shortcut>& entries) {
    if (entries.empty()) return no_shortcuts;
    const std::size_t largest = std::max<std::size_t>(8 * entries.size(), 128);
    std::vector<tn_shortcut> spread;
    for (std::size_t size = std::bit_ceil(entries.size()); size <= largest; size *= 2) {
        spread.assign(size, vacant_shortcut);
        for (const tn_shortcut& each : entries) spread[each.name & (size - 1)] = each;
        const auto vacant = std::ranges::count(spread, vacant_shortcut.name, &tn_shortcut::name);
        if (static_cast<std::size_t>(vacant) + entries.size() == size) break;
    }
    entries = std::move(spread);
    return {entries.data(), static_cast<std::uint32_t>(entries.size() - 1)};
}

} // namespace tenon::core
