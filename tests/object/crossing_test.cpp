// These also run against a plugin from another compiler and standard library, and against one in
// another process.
#include <array>
#include <cstdlib>
#include <memory>

#include <tenon/remote.hpp>

#include "plugins/echo.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using namespace std::string_literals;

struct Crossing : testing::Test {
    static std::string path() {
        const char* const other = std::getenv("TENON_ECHO_PLUGIN"); // NOLINT(*-mt-unsafe)
        return other ? other : plugin_path("echo");
    }
    void TearDown() override {
        echo.reset();
        EXPECT_TRUE(plugin.unload().unmapped());
    }

    tenon::Runtime runtime;
    tenon::Plugin plugin = std::getenv("TENON_ECHO_ISOLATED") // NOLINT(*-mt-unsafe)
                               ? tenon::load_isolated(runtime, path())
                               : runtime.load(path());
    tenon::Ref<Echo> echo = runtime.create<Echo>("test.Mirror");
    const Pixel pixel{true, {1.5F, -2, 1e300}, Colour::Green};
};

TEST_F(Crossing, TwelveScalarsKeepTheirExtremes) {
    const std::string expected =
        "1 -128 255 -32768 65535 -2147483648 4294967295 "
        "-9223372036854775808 18446744073709551615 0.500000 -0.250000 \xe9";
    EXPECT_EQ(echo->scalars(true, INT8_MIN, UINT8_MAX, INT16_MIN, UINT16_MAX, INT32_MIN, UINT32_MAX,
                            INT64_MIN, UINT64_MAX, 0.5F, -0.25, '\xe9'),
              expected);
    EXPECT_EQ(echo.call("scalars", true, INT8_MIN, UINT8_MAX, INT16_MIN, UINT16_MAX, INT32_MIN,
                        UINT32_MAX, INT64_MIN, UINT64_MAX, 0.5F, -0.25, '\xe9')
                  .as<std::string>(),
              expected);
}

TEST_F(Crossing, NarrowResultsKeepTheirSign) {
    EXPECT_EQ(echo->negate(5), -5);
    EXPECT_EQ(echo.call("negate", 5).as<int>(), -5);
    EXPECT_EQ(echo->halve(-3), -1.5F);
    EXPECT_EQ(echo.call("halve", -3).as<double>(), -1.5);
}

TEST_F(Crossing, Enums) {
    EXPECT_EQ(echo->colour(Colour::Red), Colour::Red);
    EXPECT_EQ(echo->flags(Flags{0xffff}), Flags{0xffff});
    EXPECT_EQ(echo.call("colour", "Green").as<Colour>(), Colour::Green);
    EXPECT_FAILS(TN_OUT_OF_RANGE, "Blue is not a test.Colour; use one of Red, Green",
                 echo.call("colour", "Blue"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "3 is not a test.Colour", echo.call("colour", 3));
}

TEST_F(Crossing, Structs) {
    EXPECT_EQ(echo->point(pixel.at), pixel.at);
    EXPECT_EQ(echo->pixel(pixel), pixel);
    EXPECT_EQ(echo.call("pixel", pixel).as<Pixel>(), pixel);
    EXPECT_EQ(echo.call("pixel", pixel).to_string(),
              "test.Pixel{lit: true, at: test.Point{x: 1.5, y: -2, z: 1e+300}, colour: Green}");
    EXPECT_FAILS(TN_WRONG_TYPE, "but got struct<test.Point>", echo.call("pixel", pixel.at));
}

TEST_F(Crossing, StringsHoldAnyBytes) {
    const std::string large(100'000, 'x');
    EXPECT_EQ(echo->join("a\0b"s, "\xff", large), "a\0b\xff"s + large);
    EXPECT_EQ(echo->join({}, {}, {}), "");
    EXPECT_EQ(echo.call("join", "a", "b"s, std::string_view("cd", 1)).as<std::string>(), "abc");
}

TEST_F(Crossing, SpansAreReadAndFilledInPlace) {
    EXPECT_EQ(echo->sum(std::array{1.5, 2.5}), 4);
    EXPECT_EQ(echo->sum({}), 0);
    EXPECT_EQ(echo.call("sum", std::vector{1, 2}).as<double>(), 3);

    std::vector<std::byte> bytes(3);
    echo->fill(std::span(bytes).first(2), std::byte{7});
    EXPECT_EQ(bytes, (std::vector{std::byte{7}, std::byte{7}, std::byte{0}}));
    echo.call("fill", std::span(bytes), 9);
    EXPECT_EQ(bytes.back(), std::byte{9});
    EXPECT_FAILS(TN_WRONG_TYPE, "expected buffer<u8>", echo.call("fill", bytes, 1));
}

TEST_F(Crossing, VectorsNest) {
    const Table table = {{"a", ""}, {}, {"c"}};
    const std::vector<std::optional<Pixel>> pixels = {std::nullopt, pixel};
    EXPECT_THAT(echo->reversed({1, -2, 3}), testing::ElementsAre(3, -2, 1));
    EXPECT_THAT(echo->bits({true, false}), testing::ElementsAre(true, false));
    EXPECT_EQ(echo->table(table), table);
    EXPECT_EQ(echo->pixels(pixels), pixels);
    EXPECT_EQ(echo.call("table", table).to_string(), R"([["a", ""], [], ["c"]])");
    EXPECT_FAILS(TN_OUT_OF_RANGE, "argument 1: element 1: 40000 does not fit i16",
                 echo.call("reversed", std::vector{1, 40000}));
}

TEST_F(Crossing, AnEmptyOptionalIsNotAnEmptyString) {
    EXPECT_EQ(echo->maybe(std::nullopt), std::nullopt);
    EXPECT_EQ(echo->maybe(""), "");
    EXPECT_EQ(echo.call("maybe", std::nullopt).kind(), TN_KIND_NONE);
}

TEST_F(Crossing, ValuesHoldAnything) {
    const std::vector<tenon::Value> mixed = {1, "two", 3.5, {}, echo};
    EXPECT_EQ(echo->any(mixed).to_string(), R"([1, "two", 3.5, none, <test.Mirror>])");
}

TEST_F(Crossing, RefsKeepTheirIdentity) {
    const auto other = runtime.create<Echo>("test.Mirror");
    EXPECT_TRUE(echo->or_self(other) == other);
    EXPECT_TRUE(echo->or_self(nullptr) == echo);
    EXPECT_FALSE(other == echo);
    EXPECT_FAILS(TN_WRONG_TYPE, "expected ref<test.Echo/1> but got <test.Probe>",
                 echo.call("or_self", runtime.create("test.Probe")));
}

TEST_F(Crossing, FunctionsCallBothWays) {
    const Transform twice =
        echo->twice([mark = std::make_unique<char>('!')](std::string_view text, int count) {
            if (count < 0) throw std::invalid_argument("from the host");
            return std::string(text).append(static_cast<std::size_t>(count), *mark);
        });
    EXPECT_EQ(twice("go", 2), "go!!!!");
    EXPECT_FAILS(TN_FAILED, "from the host", twice("go", -1));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the function is null", echo->twice(nullptr)("go", 1));
    EXPECT_FAILS(TN_WRONG_TYPE, "but got <fn void()>",
                 echo.call("twice", tenon::Function<void()>([] {})));
}

TEST_F(Crossing, BoxesAreCopiedAndFreedByTheirMaker) {
    const tenon::Boxed<Ledger> original = echo->record({}, "a");
    const tenon::Boxed<Ledger> copy = echo->record(original.clone(), "b");
    EXPECT_EQ(echo->entries(original), 1U);
    EXPECT_EQ(echo->entries(copy), 2U);
    if (path() == plugin_path("echo"))
        EXPECT_EQ(copy->entries.at("b"), 1);
    else
        EXPECT_FAILS(TN_MISMATCH, "cannot open a box of test.Ledger/1", *copy);
}

TEST_F(Crossing, ExceptionsArriveAsErrors) {
    EXPECT_FAILS(TN_FAILED, "a standard error", echo->fail(0));
    EXPECT_FAILS(TN_FAILED, "the plugin's own error", echo->fail(1));
    EXPECT_FAILS(TN_TIMED_OUT, "an error with a code", echo->fail(2));
    EXPECT_FAILS(TN_FAILED, "basic_string", echo->fail(3));
    EXPECT_FAILS(TN_FAILED, "not a std::exception", echo->fail(4));
    EXPECT_FAILS(TN_FAILED, "kept for later", echo->fail(5));
    EXPECT_FAILS(TN_FAILED, "the outer one", echo->fail(6));
    EXPECT_FAILS(TN_FAILED, "a standard error", echo.call("fail", 0));
    EXPECT_EQ(echo->negate(1), -1);
}

} // namespace
} // namespace test
