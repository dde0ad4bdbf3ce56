// Direct-mapped tables that find a class's members by name, with one comparison. A dynamic call is
// only a few dozen instructions, and a look-up in a hash table would be a third of them.
#pragma once

#include <cstdint>
#include <vector>

#include "lifetime/arena.hpp"

namespace tenon::core {

struct ClassShortcuts {
    tn_shortcuts methods = no_shortcuts;
    tn_shortcuts getters = no_shortcuts;
    tn_shortcuts signals = no_shortcuts; // It has only signals without a result or class handlers.
};

// Rearranges `entries` into a table, and returns a view of it. Where two names collide, one of them
// is left out, and is found by the slower look-up instead.
tn_shortcuts make_shortcuts(std::vector<tn_shortcut>& entries);

} // namespace tenon::core
