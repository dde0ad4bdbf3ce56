// The one type that only helpers and foreign functions take.
#pragma once

#include <cstdint>

#include <tenon/describe.hpp>

namespace tenon {

// An i128 as a dynamic value.
struct Int128 {
    std::uint64_t low;
    std::int64_t high;
    bool operator==(const Int128&) const = default;
};
TENON_STRUCT(Int128, "i128", low, high);

} // namespace tenon
