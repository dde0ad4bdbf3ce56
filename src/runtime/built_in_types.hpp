// Describes the types that every runtime has: the roots tenon.Object, tenon.Interface and
// tenon.Boxed, and then queues, sources, semaphores, groups, futures and queue attributes.
#pragma once

#include "type/definition.hpp"

namespace tenon::core {

// Returns the definitions, which a runtime must register before it calls Dispatcher::open().
const Definitions& built_in_definitions();

} // namespace tenon::core
