// A callback is a C function pointer that leads to a helper's current code, through its gate.
#pragma once

#include "call/helper_table.hpp"

namespace tenon::core {

// Returns the pointer for the helper `slot`, with the signature that `version` has. A library may
// call it at any time, so it is never freed, and neither is the runtime's table of helpers.
tn_fn callback_for(tn_runtime& runtime, const HelperTable::Slot& slot,
                   const HelperVersion& version);

// Fails if a callback has been made for a helper of the code `old`, and `next` has no such helper.
void check_callbacks_survive(const Owner& old, const Owner& next);

} // namespace tenon::core
