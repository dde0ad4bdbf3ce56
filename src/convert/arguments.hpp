// Checking and converting the arguments of dynamic calls.
#pragma once

#include <array>
#include <vector>

#include <tenon/type.h>

#include "base/limits.hpp"
#include "value/value.hpp"

namespace tenon::core {

// Returns whether the arguments already match the signature `call` in number and in type, and so
// need no conversion.
bool conform(const Shape& call, const tn_value* arguments, std::size_t count);

// Holds the arguments of a dynamic call, converted to the types that the callee's signature asks
// for. They may borrow from the original arguments.
class Arguments {
public:
    // Converts the `count` arguments in `given` to fit the signature `call`, or fails. Unless
    // `runtime` is null, the conversions that users have registered with that runtime apply too.
    Arguments(const Shape& call, const tn_value* given, std::size_t count, tn_runtime* runtime);

    // Converts arguments that have the types of the signature `from` for a callee of the signature
    // `to`, which may take fewer.
    Arguments(const Shape& from, const Shape& to, const tn_value* given);

    const tn_value* data() const noexcept { return values_.data(); }

private:
    std::array<OwnedValue, limits::arguments> owners_;
    std::array<tn_value, limits::arguments> values_{};
};

// Calls `use` with the arguments `given` of a call `from`, converted if need be for a callee `to`
// that takes as many or fewer. Enumerators and ticks among them are marked.
template <class Use>
decltype(auto) with_arguments_for(const Shape& from, const Shape& to, const tn_value* given,
                                  Use use) {
    bool are_ready = true;
    for (std::size_t i = 1; i <= to.arity; ++i)
        are_ready &= from.parts[i] == to.parts[i] && !to.part(i).needs_marks;
    return are_ready ? use(given) : use(Arguments(from, to, given).data());
}

// Makes owned copies of the arguments, for a call that happens later.
std::vector<OwnedValue> copy_arguments(const tn_value* arguments, std::size_t count);

inline const tn_value* values_of(const std::vector<OwnedValue>& copies) noexcept {
    static_assert(sizeof(OwnedValue) == sizeof(tn_value));
    return reinterpret_cast<const tn_value*>(copies.data());
}

} // namespace tenon::core
