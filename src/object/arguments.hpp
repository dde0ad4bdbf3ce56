// The arguments and results of dynamic calls.
#pragma once

#include <array>

#include <tenon/type.h>

#include "base/limits.hpp"
#include "object/value.hpp"

namespace tenon::core {

// True for most calls whose arguments can be passed as they are.
TN_INLINE bool pass_sieves(const Shape& call, const tn_value* arguments,
                           std::size_t count) noexcept {
    if (count != call.arity || (count > 0 && !arguments)) return false;
    const Shape::Sieve* const sieves = call.sieves.data();
    for (std::size_t i = 0; i < count; ++i)
        if (!sieves[i].passes(arguments[i])) return false;
    return true;
}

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

// To a C caller, who may not want it.
TN_INLINE void hand_over(OwnedValue value, tn_value* result) noexcept {
    if (result) *result = value.detach();
}

} // namespace tenon::core
