#include "convert/range.hpp"

#include "convert/convert.hpp"
#include "value/format.hpp"

namespace tenon::core {
namespace {

// Returns whether a <= b, for two numbers of the type `shape`. Returns true if either is none,
// which stands for a missing bound. Otherwise returns false if either is NaN.
bool is_at_most(const Shape& shape, tn_value a, tn_value b) noexcept {
    if (tn_value_kind(a) == TN_KIND_NONE || tn_value_kind(b) == TN_KIND_NONE) return true;
    if (shape.number == TN_F32) return static_cast<float>(a.as.f) <= static_cast<float>(b.as.f);
    const tn_kind kind = number_info[shape.number].kind;
    if (kind == TN_KIND_FLOAT) return a.as.f <= b.as.f;
    return kind == TN_KIND_INT ? a.as.i <= b.as.i : a.as.u <= b.as.u;
}

void check_bounds(const Shape& shape, tn_value value, tn_value minimum, tn_value maximum) {
    if (!is_at_most(shape, minimum, value))
        fail(TN_OUT_OF_RANGE, "{} is out of range: the minimum is {}", format(value),
             format(minimum));
    if (!is_at_most(shape, value, maximum))
        fail(TN_OUT_OF_RANGE, "{} is out of range: the maximum is {}", format(value),
             format(maximum));
}

} // namespace

bool is_in_range(const Property& property, tn_value value) noexcept {
    return is_at_most(*property.shape, property.minimum.get(), value) &&
           is_at_most(*property.shape, value, property.maximum.get());
}

void check_range(const Property& property, tn_value value) {
    check_bounds(*property.shape, value, property.minimum.get(), property.maximum.get());
}

} // namespace tenon::core

tn_status tn_value_check_range(tn_value value, tn_shape shape, tn_value minimum, tn_value maximum,
                               tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        const Shape& held_as = Shape::from_id(shape);
        const auto bound = [&](tn_value given) {
            if (tn_value_kind(given) == TN_KIND_NONE) return given;
            if (!can_have_range(held_as))
                fail(TN_INVALID_ARGUMENT, "only a number can have a range, not {}", held_as.name);
            // A number holds no memory, so it stays valid after the temporary OwnedValue is
            // destroyed.
            return convert(given, held_as).get();
        };
        check_bounds(held_as, convert(value, held_as).get(), bound(minimum), bound(maximum));
    });
}
