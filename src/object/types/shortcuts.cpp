#include "object/types/shortcuts.hpp"

#include <algorithm>
#include <bit>

namespace tenon::core {

// Takes the smallest size without a collision, unless that would be mostly empty.
Shortcuts::Shortcuts(std::vector<Shortcut>& entries) {
    if (entries.empty()) return;
    constexpr std::size_t sparsest = 8;
    std::vector<Shortcut> spread;
    for (std::size_t size = std::bit_ceil(entries.size()); size <= sparsest * entries.size();
         size *= 2) {
        spread.assign(size, {});
        for (const Shortcut& each : entries) spread[each.key >> 32 & (size - 1)] = each;
        const auto vacant = std::ranges::count(spread, none.key, &Shortcut::key);
        if (static_cast<std::size_t>(vacant) + entries.size() == size) break;
    }
    entries = std::move(spread);
    entries_ = entries.data();
    mask_ = static_cast<tn_quark>(entries.size() - 1);
}

} // namespace tenon::core
