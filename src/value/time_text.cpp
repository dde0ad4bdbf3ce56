#include "value/time_text.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>

#include <fmt/chrono.h>

#include "value/numbers.hpp"

namespace tenon::core {
namespace {

struct TimeUnit {
    std::string_view suffix;
    Shape::Tick tick;
};

constexpr std::uint64_t billion = 1'000'000'000;
constexpr TimeUnit units[] = {{"ns", {1, billion}}, {"us", {1, 1'000'000}}, {"ms", {1, 1000}},
                              {"s", {1, 1}},        {"min", {60, 1}},       {"h", {3600, 1}},
                              {"d", {86400, 1}}};

// Returns whether the shape's values can be written as dates.
bool is_date(const Shape& shape) noexcept {
    return shape.subject == "system_clock" && shape.number == TN_I64 &&
           billion % shape.tick.denominator == 0;
}

// Returns nothing for a time outside the years 1000 to 9999.
std::optional<std::string> format_date(std::int64_t ticks, Shape::Tick tick) {
    const auto per_second = static_cast<std::int64_t>(tick.denominator);
    if (__builtin_mul_overflow(ticks, tick.numerator, &ticks)) return std::nullopt;
    const std::int64_t rest = (ticks % per_second + per_second) % per_second;
    const std::time_t seconds = ticks / per_second - (ticks % per_second < 0 ? 1 : 0);
    std::tm date{};
    if (!gmtime_r(&seconds, &date) || date.tm_year < -900 || date.tm_year > 8099)
        return std::nullopt;
    std::string fraction =
        fmt::format(".{:09}", static_cast<std::uint64_t>(rest) * (billion / tick.denominator));
    fraction.erase(fraction.find_last_not_of(".0") + 1);
    return fmt::format("{:%FT%T}{}Z", date, fraction);
}

// Reads a decimal number such as "-1.25" from the start of `text`, as a number of ticks that are a
// power of ten long. This keeps "0.1s" exact. Returns nothing if there is no such number.
std::optional<std::pair<tn_value, std::uint64_t>> read_decimal(std::string_view& text) {
    const std::string_view number =
        text.substr(0, text.find_first_not_of(".0123456789", text.starts_with('-') ? 1 : 0));
    const std::size_t point = std::min(number.find('.'), number.size());
    std::string digits(number);
    digits.erase(point, 1);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || *end != '\0' || digits.size() - point > 9) return std::nullopt;
    std::uint64_t divisor = 1;
    for (std::size_t i = point; i < digits.size(); ++i) divisor *= 10;
    text.remove_prefix(number.size());
    return std::pair(tn_value_int(value), divisor);
}

std::optional<tn_value> parse_date(const std::string& text, const Shape& shape) {
    std::tm date{};
    const char* after = strptime(text.c_str(), "%FT%T", &date);
    if (!after) after = strptime(text.c_str(), "%F %T", &date);
    if (!after) return std::nullopt;
    std::string_view rest = after;
    const auto [fraction, divisor] = (rest.starts_with('.') ? read_decimal(rest) : std::nullopt)
                                         .value_or(std::pair(tn_value_int(0), 1));
    std::tm zone{};
    const int day = date.tm_mday;
    const std::int64_t local = timegm(&date);
    after = strptime(rest.data(), "%z", &zone); // NOLINT(*-data-usage): it ends where `text` does.
    if (!after || *after != '\0')
        fail(TN_WRONG_TYPE, "{:.60} needs a time zone, such as Z or +01:00", text);
    std::int64_t ticks = 0;
    if (date.tm_mday != day || __builtin_mul_overflow(local - zone.tm_gmtoff, divisor, &ticks) ||
        __builtin_add_overflow(ticks, fraction.as.i, &ticks))
        return std::nullopt;
    return fit_time(tn_value_int(ticks), {1, divisor}, shape);
}

std::optional<tn_value> parse_duration(std::string_view text, const Shape& shape) {
    const std::size_t size = text.find_last_not_of(" nusmihd") + 1;
    const std::string_view suffix =
        text.substr(std::min(text.find_first_not_of(' ', size), text.size()));
    const TimeUnit* const unit = std::ranges::find(units, suffix, &TimeUnit::suffix);
    if (unit == std::end(units) && !suffix.empty()) return std::nullopt;
    Shape::Tick tick = suffix.empty() ? shape.tick : unit->tick;
    const std::string_view number = text.substr(0, size);
    std::string_view rest = number;
    if (const auto exact = read_decimal(rest); exact && rest.empty())
        return __builtin_mul_overflow(tick.denominator, exact->second, &tick.denominator)
                   ? std::nullopt
                   : fit_time(exact->first, tick, shape);
    double real = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), real);
    if (error != std::errc() || end != number.end()) return std::nullopt;
    return fit_time(tn_value_float(real), tick, shape);
}

} // namespace

std::string format_time(tn_value time) {
    const Shape& shape = shape_of(time);
    if (is_date(shape))
        if (auto date = format_date(time.as.i, shape.tick)) return *std::move(date);
    const TimeUnit* const unit = std::ranges::find_if(units, [&](const TimeUnit& each) {
        return each.tick.numerator == shape.tick.numerator &&
               each.tick.denominator == shape.tick.denominator;
    });
    const std::string_view suffix = unit == std::end(units) ? "" : unit->suffix;
    switch (number_info[shape.number].kind) {
    case TN_KIND_INT: return fmt::format("{}{}", time.as.i, suffix);
    case TN_KIND_UINT: return fmt::format("{}{}", time.as.u, suffix);
    default: return fmt::format("{}{}", time.as.f, suffix);
    }
}

tn_value parse_time(std::string_view text, const Shape& shape) {
    const bool as_date = is_date(shape) && text.find(':') != std::string_view::npos;
    if (const auto read =
            as_date ? parse_date(std::string(text), shape) : parse_duration(text, shape))
        return *read;
    const tn_value one =
        number_info[shape.number].kind == TN_KIND_FLOAT ? tn_value_float(1) : tn_value_int(1);
    fail(TN_WRONG_TYPE, "expected a {} such as {}, in whole ticks, but got {:?}",
         shape.form == Shape::Form::Time ? "time" : "duration",
         format_time(tn_value_time(shape.id, one)), text.substr(0, 60));
}

} // namespace tenon::core
