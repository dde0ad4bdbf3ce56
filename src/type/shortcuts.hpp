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
    // Leaves out built-in signals, signals that have a result, and signals for which the class
    // declares a handler that runs before or after the connected handlers.
    tn_shortcuts signals = no_shortcuts;
};

// Rearranges `entries` in place into a table indexed by `name & mask`, and returns a tn_shortcuts
// that points into it. If two names have the same index, one of them is left out, and is found by
// the slower hash look-up instead.
tn_shortcuts make_shortcuts(std::vector<tn_shortcut>& entries);

} // namespace tenon::core
