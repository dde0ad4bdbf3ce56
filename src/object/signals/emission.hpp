// Emitting the signals that every object has. Both are for the object of `entry`.
#pragma once

#include <string_view>

#include "object/code/entry.hpp"

namespace tenon::core {

// Or remembers it, if notifications are frozen.
void notify(const Entry& entry, std::string_view property);

void emit_destroyed(const Entry& entry) noexcept;

} // namespace tenon::core
