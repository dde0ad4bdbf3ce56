// The dispatch objects' types, which every runtime has.
#pragma once

#include "object/types/definition.hpp"

namespace tenon::core {

enum class BuiltIn : std::uint8_t { Queue, Source, Semaphore, Group, Future };
inline constexpr std::size_t built_in_count = 5;

// They start with those above, in that order.
const Definitions& dispatch_definitions();

} // namespace tenon::core
