// The values that an object's save hooks put, and that its restore hooks take.
#pragma once

#include <map>

#include "lifetime/entry.hpp"
#include "type/layout.hpp"

struct tn_saved {
    std::map<std::string, tenon::core::OwnedValue, std::less<>> values;
};

namespace tenon::core {

// These run the hooks of each type in the layout on `state`, within the call `entry`.
void run_save_hooks(const Entry& entry, const Layout& layout, void* state, tn_saved& saved);
void run_restore_hooks(const Entry& entry, const Layout& layout, void* state, tn_saved& saved);

} // namespace tenon::core
