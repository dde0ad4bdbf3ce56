// An interface that every kind of value crosses, in both directions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tenon/tenon.hpp>

namespace test {

enum class Colour : std::int8_t { Red = -1, Green = 5 };
TENON_ENUM(Colour, "test.Colour", Red, Green);

enum class Flags : std::uint16_t {};

// Small enough for registers of both kinds.
struct Point {
    float x;
    std::int32_t y;
    double z;

    bool operator==(const Point&) const = default;
};
TENON_STRUCT(Point, "test.Point", x, y, z);

// Large enough for the stack, and padded.
struct Pixel {
    bool lit = false;
    Point at{};
    Colour colour = Colour::Red;

    bool operator==(const Pixel&) const = default;
};
TENON_STRUCT(Pixel, "test.Pixel", lit, at, colour);

// Its layout is the plugin's business.
struct Ledger {
    std::map<std::string, int> entries;
};
TENON_BOXED(Ledger, "test.Ledger/1");

using Table = std::vector<std::vector<std::string>>;
using Transform = tenon::Function<std::string(std::string_view, int)>;

struct Echo {
    virtual ~Echo() = default;
    virtual std::string scalars(bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                                std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float,
                                double, char) = 0;
    virtual std::int8_t negate(std::int8_t) = 0;
    virtual float halve(float) = 0;
    virtual Colour colour(Colour) = 0;
    virtual Flags flags(Flags) = 0;
    virtual Point point(Point) = 0;
    virtual Pixel pixel(const Pixel&) = 0;
    virtual std::string join(std::string_view, const std::string&, std::string) = 0;
    virtual double sum(std::span<const double>) = 0;
    virtual void fill(std::span<std::byte>, std::byte) = 0;
    virtual std::vector<std::int16_t> reversed(std::vector<std::int16_t>) = 0;
    virtual std::vector<bool> bits(const std::vector<bool>&) = 0;
    virtual Table table(const Table&) = 0;
    virtual std::vector<std::optional<Pixel>> pixels(const std::vector<std::optional<Pixel>>&) = 0;
    virtual std::optional<std::string> maybe(std::optional<std::string_view>) = 0;
    virtual tenon::Value any(const tenon::Value&) = 0;
    virtual tenon::Ref<Echo> or_self(tenon::Ref<Echo>) = 0;
    virtual Transform twice(Transform) = 0;
    virtual tenon::Boxed<Ledger> record(tenon::Boxed<Ledger>, std::string_view entry) = 0;
    virtual std::size_t entries(const tenon::Boxed<Ledger>&) = 0;
    virtual std::string fail(int how) = 0;
};
TENON_INTERFACE(Echo, "test.Echo/1", scalars, negate, halve, colour, flags, point, pixel, join, sum,
                fill, reversed, bits, table, pixels, maybe, any, or_self, twice, record, entries,
                fail);

} // namespace test
