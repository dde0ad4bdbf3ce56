#include <cmath>

#include "plugins/echo.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

namespace test {
namespace {

template <class T> T parse(const std::string& text) { return tenon::Value::parse<T>(text); }

TEST(Parsing, TakesNumbersAsPeopleTypeThem) {
    EXPECT_EQ(parse<int>(" +42\r\n"), 42);
    EXPECT_EQ(parse<int>("010"), 10);
    EXPECT_EQ(parse<int>("-0x1F"), -31);
    EXPECT_EQ(parse<int>("1e3"), 1000);
    EXPECT_EQ(parse<std::int64_t>("-9223372036854775808"), INT64_MIN);
    EXPECT_EQ(parse<std::uint64_t>("18446744073709551615"), UINT64_MAX);
    EXPECT_EQ(parse<double>("3"), 3.0);
    EXPECT_EQ(parse<double>(".5"), 0.5);
    EXPECT_EQ(parse<float>("0.1"), 0.1F);
    EXPECT_TRUE(std::isinf(parse<double>("-inf")));
    for (const char* yes : {"true", "True", "YES", "on", "1"}) EXPECT_TRUE(parse<bool>(yes));
    for (const char* no : {"false", "FALSE", "no", "Off", "0"}) EXPECT_FALSE(parse<bool>(no));
}

TEST(Parsing, NeverTruncates) {
    EXPECT_FAILS(TN_OUT_OF_RANGE, "256 does not fit u8", parse<std::uint8_t>("256"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "-1 does not fit u32", parse<unsigned>("-1"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "2.5 does not fit i32", parse<int>("2.5"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "does not fit f32", parse<float>("1e39"));
    for (const char* text : {"18446744073709551616", "-9223372036854775809", "9007199254740993.0",
                             "1e999", "0.99999999999999999999", "4503599627370496.5"})
        EXPECT_FAILS(TN_OUT_OF_RANGE, text, parse<std::int64_t>(text));
    for (const char* text : {"", "12 apples", "1,000", "--1", "+-1", "0x", "two"})
        EXPECT_FAILS(TN_WRONG_TYPE, "expected i32 but got the string", parse<int>(text));
    EXPECT_FAILS(TN_WRONG_TYPE, "expected bool", parse<bool>("2"));
}

enum class Edge : std::uint8_t { nan, infinity };
TENON_ENUM(Edge, "t.Edge", nan, infinity);

TEST(Parsing, TakesEnumsOptionalsListsAndStructs) {
    EXPECT_EQ(parse<Colour>("Green"), Colour::Green);
    EXPECT_EQ(parse<Edge>("infinity"), Edge::infinity);
    EXPECT_EQ(parse<tenon::Value>("0x1e").kind(), TN_KIND_UINT);
    EXPECT_EQ(parse<Colour>("-1"), Colour::Red);
    EXPECT_FAILS(TN_OUT_OF_RANGE, "Blue is not a test.Colour; use one of Red, Green",
                 parse<Colour>("Blue"));
    EXPECT_EQ(parse<std::optional<int>>("none"), std::nullopt);
    EXPECT_EQ(parse<std::optional<int>>("3"), 3);
    EXPECT_EQ(parse<std::string>(" [\"as is\" "), " [\"as is\" ");
    EXPECT_EQ(parse<std::vector<int>>("[ 1,2 , ]"), (std::vector{1, 2}));
    EXPECT_EQ(parse<Table>(R"([[bare word, "a, \"b\"\n", é], []])"),
              (Table{{"bare word", "a, \"b\"\n", "é"}, {}}));
    EXPECT_EQ(parse<Point>("{z: 3, x: 1.5, y: -2}"), (Point{1.5, -2, 3}));
    EXPECT_EQ(parse<tenon::Value>("2.0").kind(), TN_KIND_FLOAT);
    EXPECT_EQ(parse<tenon::Value>("two").as<std::string>(), "two");

    EXPECT_FAILS(TN_OUT_OF_RANGE, "element 1: 300 does not fit i8",
                 parse<std::vector<std::int8_t>>("[1, 300]"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "expected ']' but the text ends",
                 parse<std::vector<int>>("[1"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "expected the end before \"x\"",
                 parse<std::vector<int>>("[1]x"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "a closing quote", parse<Table>("[[\"a"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "field z is missing", parse<Point>("{x: 1, y: 2}"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "field x is given twice", parse<Point>("{x: 1, x: 2}"));
    EXPECT_FAILS(TN_NOT_FOUND, "test.Point has no field w", parse<Point>("{w: 1}"));
}

TEST(Parsing, ReadsBackWhatIsPrinted) {
    const auto round_trips = [](const auto& value) {
        return parse<std::remove_cvref_t<decltype(value)>>(tenon::Value(value).to_string()) ==
               value;
    };
    EXPECT_TRUE(check_property(100, [&] {
        const Point point{*rc::gen::arbitrary<float>(), *rc::gen::arbitrary<int>(),
                          *rc::gen::arbitrary<double>()};
        RC_ASSERT(round_trips(
            std::vector<std::optional<Pixel>>{std::nullopt, Pixel{true, point, Colour::Green}}));
        RC_ASSERT(round_trips(*rc::gen::arbitrary<std::vector<std::int64_t>>()));
        RC_ASSERT(round_trips(
            std::vector{*rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127))}));
    }));
}

} // namespace
} // namespace test
