// The text of durations and times, such as "250ms" and "2026-03-01T12:00:00.5Z".
#pragma once

#include <string>

#include "value/value.hpp"

namespace tenon::core {

// `time` is a value of the kind TN_KIND_TIME.
std::string format_time(tn_value time);

// Reads a value of the duration or time `shape`. A number without a unit counts the shape's ticks.
tn_value parse_time(std::string_view text, const Shape& shape);

} // namespace tenon::core
