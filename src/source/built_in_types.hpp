// Describes the types that every runtime has for dispatch: queues, sources, semaphores, groups,
// futures and queue attributes.
#pragma once

#include "object/types/definition.hpp"

namespace tenon::core {

// Returns the definitions, which a runtime must register before it calls Dispatcher::open().
const Definitions& dispatch_definitions();

} // namespace tenon::core
