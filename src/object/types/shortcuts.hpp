// The short way to a class's members. A dynamic call is a few dozen instructions, and a look-up in
// the general tables would be a third of them.
#pragma once

#include <cstdint>
#include <vector>

#include <tenon/detail/shortcut.h>

namespace tenon::core {

// No call has so many arguments.
inline constexpr tn_shortcut vacant_shortcut{0, SIZE_MAX, nullptr, nullptr, nullptr, 0, {}};

struct ClassShortcuts {
    tn_shortcuts methods{&vacant_shortcut, 0};
    tn_shortcuts getters{&vacant_shortcut, 0};
    tn_shortcuts signals{&vacant_shortcut, 0}; // Those without a result or class handlers.
};

// Spreads `entries` out in place, and gives a table that borrows them. It may lack a few.
tn_shortcuts make_shortcuts(std::vector<tn_shortcut>& entries);

} // namespace tenon::core
