// A build writes its plugins one by one. If it gives a shared enum a new enumerator, the first
// plugin could send that value to another that does not know it yet, and the call would fail. So
// the watcher holds the first plugin back until the others have been rebuilt too.
#pragma once

#include "plugin/plugin.hpp"

namespace tenon::core {

// Fails if the new file of one of the plugins in `group` has other enumerators in an enum that it
// shares with one of the `watched` plugins outside the group.
void check_shared_enums(std::span<const tn_replacement> group, std::span<tn_plugin* const> watched);

} // namespace tenon::core
