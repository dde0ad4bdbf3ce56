// Converting numbers, durations and times without changing what they mean.
#pragma once

#include <optional>

#include "value/value.hpp"

namespace tenon::core {

inline bool is_number(tn_value value) noexcept {
    return tn_value_kind(value) >= TN_KIND_INT && tn_value_kind(value) <= TN_KIND_FLOAT;
}

// Returns whether a float is within the range of an f32.
bool fits_f32(double number) noexcept;

// Returns the number `value` as the type `number`, or nothing if it does not fit. A float is
// rounded to an f32 only if `may_round` is true.
std::optional<tn_value> fit_number(tn_value value, tn_number number, bool may_round) noexcept;

// Returns the ticks of a duration or a time as a bare number.
inline tn_value ticks_of(tn_value time) {
    return {number_info[shape_of(time).number].kind, time.as};
}

// Returns the number `ticks`, each as long as `from`, as a value of the duration or time `to`.
// Returns nothing if that would overflow, or round an integer.
std::optional<tn_value> fit_time(tn_value ticks, Shape::Tick from, const Shape& to) noexcept;

// Returns false if `time`, which fit_time() has made for `shape` from a whole number of `ticks`,
// has been rounded so much that it would not give that number back.
bool is_same_time(tn_value ticks, Shape::Tick tick, tn_value time, const Shape& shape) noexcept;

} // namespace tenon::core
