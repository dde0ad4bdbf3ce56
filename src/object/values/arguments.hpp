// The arguments and results of dynamic calls.
#pragma once

#include <array>
#include <vector>

#include <tenon/type.h>

#include "base/limits.hpp"
#include "object/values/value.hpp"

namespace tenon::core {

// Whether they can be passed as they are.
bool conform(const Shape& call, const tn_value* arguments, std::size_t count);

// Arguments in the form that a call needs. They may borrow from those given.
class Arguments {
public:
    // `runtime`, whose transforms apply, may be null.
    Arguments(const Shape& call, const tn_value* given, std::size_t count, tn_runtime* runtime);

    const tn_value* data() const noexcept { return values_.data(); }

private:
    std::array<OwnedValue, limits::arguments> owners_;
    std::array<tn_value, limits::arguments> values_{};
};

// For a call that happens later.
std::vector<OwnedValue> copy_arguments(const tn_value* arguments, std::size_t count);

inline const tn_value* values_of(const std::vector<OwnedValue>& copies) noexcept {
    static_assert(sizeof(OwnedValue) == sizeof(tn_value));
    return reinterpret_cast<const tn_value*>(copies.data());
}

// To a C caller, who may not want it.
TN_INLINE void hand_over(OwnedValue value, tn_value* result) noexcept {
    if (!result) return;
    // A word at a time: one load of both, just after they were stored, would stall the processor.
    const tn_value given = value.detach();
    result->tag = given.tag;
    result->as.u = given.as.u;
}

} // namespace tenon::core
