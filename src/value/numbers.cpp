#include "value/numbers.hpp"

#include <cfloat>
#include <cmath>
#include <numeric>

namespace tenon::core {
namespace {

__extension__ using Wide = __int128;

// Returns the number as an integer, or nothing if it has a fraction or more than 64 bits.
std::optional<Wide> exact_integer(tn_value value) noexcept {
    if (tn_value_kind(value) == TN_KIND_UINT) return value.as.u;
    if (tn_value_kind(value) == TN_KIND_INT) return value.as.i;
    const double number = value.as.f;
    if (std::trunc(number) != number || number < -0x1p63 || number >= 0x1p64) return std::nullopt;
    return static_cast<Wide>(number);
}

std::optional<tn_value> fit_integer(std::optional<Wide> exact, tn_number number) noexcept {
    const NumberInfo& info = number_info[number];
    if (!exact || *exact < info.min || *exact > info.max) return std::nullopt;
    return tn_value{info.kind, tn_value_uint(static_cast<std::uint64_t>(*exact)).as};
}

double as_double(tn_value value) noexcept {
    if (tn_value_kind(value) == TN_KIND_FLOAT) return value.as.f;
    return tn_value_kind(value) == TN_KIND_INT ? static_cast<double>(value.as.i)
                                               : static_cast<double>(value.as.u);
}

} // namespace

bool fits_f32(double number) noexcept {
    return !std::isfinite(number) || std::fabs(number) <= FLT_MAX;
}

std::optional<tn_value> fit_number(tn_value value, tn_number number, bool may_round) noexcept {
    if (number_info[number].kind != TN_KIND_FLOAT) return fit_integer(exact_integer(value), number);
    const double wide = as_double(value);
    if (number == TN_F32 && !fits_f32(wide)) return std::nullopt;
    const tn_value rounded = tn_value_float(number == TN_F32 ? static_cast<float>(wide) : wide);
    const bool fits = tn_value_kind(value) == TN_KIND_FLOAT
                          ? may_round || std::isnan(wide) || rounded.as.f == wide
                          : exact_integer(rounded) == exact_integer(value);
    return fits ? std::optional(tn_value_float(wide)) : std::nullopt;
}

bool is_same_time(tn_value ticks, Shape::Tick tick, tn_value time, const Shape& shape) noexcept {
    if (number_info[shape.number].kind != TN_KIND_FLOAT || tn_value_kind(ticks) == TN_KIND_FLOAT)
        return true;
    const auto wide = [](auto number) { return static_cast<long double>(number); };
    const double stored = ticks_of(time).as.f;
    const long double back = wide(shape.number == TN_F32 ? static_cast<float>(stored) : stored) *
                             wide(shape.tick.numerator) * wide(tick.denominator) /
                             (wide(shape.tick.denominator) * wide(tick.numerator));
    return std::round(back) == wide(exact_integer(ticks).value_or(0));
}

std::optional<tn_value> fit_time(tn_value ticks, Shape::Tick from, const Shape& to) noexcept {
    const std::uint64_t above = std::gcd(from.numerator, to.tick.numerator);
    const std::uint64_t below = std::gcd(from.denominator, to.tick.denominator);
    const Wide factor = Wide{from.numerator / above} * (to.tick.denominator / below);
    const Wide divisor = Wide{from.denominator / below} * (to.tick.numerator / above);

    std::optional<tn_value> fitted;
    Wide scaled = 0;
    if (tn_value_kind(ticks) == TN_KIND_FLOAT || number_info[to.number].kind == TN_KIND_FLOAT) {
        const double real =
            as_double(ticks) * static_cast<double>(factor) / static_cast<double>(divisor);
        fitted = fit_number(tn_value_float(real), to.number, true);
    } else if (!__builtin_mul_overflow(exact_integer(ticks).value_or(0), factor, &scaled)) {
        // The system clock ticks in nanoseconds in libstdc++, and in microseconds in libc++. Times
        // could not pass between the two without this rounding.
        const bool may_round = to.subject == "system_clock" && to.tick.denominator == 1'000'000;
        if (scaled % divisor == 0 || may_round) fitted = fit_integer(scaled / divisor, to.number);
    }
    return fitted ? std::optional(tn_value_time(to.id, *fitted)) : std::nullopt;
}

} // namespace tenon::core
