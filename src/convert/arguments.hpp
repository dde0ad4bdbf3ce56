// Checking and converting the arguments of dynamic calls.
#pragma once

#include <array>
#include <vector>

#include <tenon/type.h>

#include "base/limits.hpp"
#include "value/value.hpp"

namespace tenon::core {

// Returns whether the arguments have the call's number and shapes, and so need no conversion.
bool conform(const Shape& call, const tn_value* arguments, std::size_t count);

// Holds arguments that have been converted to a call's shapes. They may borrow from the originals.
class Arguments {
public:
    // Unless `runtime` is null, the conversions that users have registered with it apply too.
    Arguments(const Shape& call, const tn_value* given, std::size_t count, tn_runtime* runtime);

    const tn_value* data() const noexcept { return values_.data(); }

private:
    std::array<OwnedValue, limits::arguments> owners_;
    std::array<tn_value, limits::arguments> values_{};
};

// Makes owned copies of the arguments, for a call that happens later.
std::vector<OwnedValue> copy_arguments(const tn_value* arguments, std::size_t count);

inline const tn_value* values_of(const std::vector<OwnedValue>& copies) noexcept {
    static_assert(sizeof(OwnedValue) == sizeof(tn_value));
    return reinterpret_cast<const tn_value*>(copies.data());
}

} // namespace tenon::core
