// Int128, which carries a 128-bit integer in dynamic calls of helpers and foreign functions.
#pragma once

#include <cstdint>

#include <tenon/describe.hpp>

namespace tenon {

// A 128-bit integer in a form that a Value can hold.
struct Int128 {
    std::uint64_t low;
    std::int64_t high;
    bool operator==(const Int128&) const = default;
};
TENON_STRUCT(Int128, "i128", low, high);

} // namespace tenon
