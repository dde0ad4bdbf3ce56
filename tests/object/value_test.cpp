#include <cmath>
#include <limits>
#include <utility>

#include "support/property.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using tenon::Value;

template <class T> std::optional<T> converted(const Value& value) {
    try {
        return value.as<T>();
    } catch (const tenon::Error& error) {
        RC_ASSERT(error.code() == TN_OUT_OF_RANGE);
        return std::nullopt;
    }
}

// A long double holds every integer and every double exactly.
template <class To, class From> void converts_only_if_exact(From from) {
    const auto exact = static_cast<long double>(from);
    const bool in_range = exact >= static_cast<long double>(std::numeric_limits<To>::lowest()) &&
                          exact <= static_cast<long double>(std::numeric_limits<To>::max());
    const bool fits = in_range && static_cast<long double>(static_cast<To>(from)) == exact;
    const std::optional<To> result = converted<To>(from);
    RC_ASSERT(result.has_value() == fits);
    RC_ASSERT(static_cast<long double>(result.value_or(0)) == (fits ? exact : 0));
}

template <class... To, class From> void converts_to_each(From from) {
    (converts_only_if_exact<To>(from), ...);
}

TEST(Value, NumbersConvertExactlyOrNotAtAll) {
    EXPECT_TRUE(check_property(2000, [] {
        // Near a power of two, where every limit lies.
        const std::uint64_t bits =
            (std::uint64_t{1} << *rc::gen::resize(100, rc::gen::inRange(0, 64))) +
            static_cast<std::uint64_t>(*rc::gen::resize(100, rc::gen::inRange(-2, 3)));
        const auto integers = [](auto from) {
            converts_to_each<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                             std::uint32_t, std::int64_t, std::uint64_t, double>(from);
        };
        for (const std::uint64_t each : {bits, 0 - bits}) {
            integers(each);
            integers(static_cast<std::int64_t>(each));
            integers(static_cast<double>(each));
            integers(static_cast<double>(static_cast<std::int64_t>(each)) / 2);
            converts_to_each<float>(each);
            converts_to_each<float>(static_cast<std::int64_t>(each));
        }
    }));
}

TEST(Value, NestedContainersSurviveACopy) {
    using Nested = std::vector<std::vector<std::string>>;
    EXPECT_TRUE(check_property(2000, [] {
        const auto original = *rc::gen::scale(0.1, rc::gen::arbitrary<Nested>());
        Value first = original;
        const Value second = std::exchange(first, {});
        RC_ASSERT(Value(second).as<Nested>() == original);
    }));
}

TEST(Value, OnlyDoubleToFloatRounds) {
    EXPECT_EQ(Value(0.1).as<float>(), 0.1F);
    EXPECT_TRUE(std::isnan(Value(NAN).as<float>()));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "1e+300 does not fit f32", Value(1e300).as<float>());
    EXPECT_FAILS(TN_OUT_OF_RANGE, "nan does not fit i32", Value(NAN).as<int>());
}

TEST(Value, KindsDoNotMix) {
    EXPECT_FAILS(TN_WRONG_TYPE, R"(expected i32 but got the string "1")", Value("1").as<int>());
    EXPECT_FAILS(TN_WRONG_TYPE, "expected bool but got 1", Value(1).as<bool>());
    EXPECT_FAILS(TN_WRONG_TYPE, "expected i32 but got true", Value(true).as<int>());
    EXPECT_FAILS(TN_WRONG_TYPE, "expected str but got none", Value().as<std::string>());
}

TEST(Value, ListsNest512Deep) {
    Value nested;
    for (int depth = 0; depth < 512; ++depth) nested = std::vector<Value>(1, nested);
    EXPECT_EQ(nested.to_string(), std::string(512, '[') + "none" + std::string(512, ']'));
    EXPECT_FAILS(TN_LIMIT, "512 deep", nested = std::vector<Value>(1, nested));
}

tn_shape parse(const std::string& signature) {
    tn_shape shape = 0;
    tn_error* error = nullptr;
    if (tn_shape_parse(signature.c_str(), &shape, &error) != TN_OK)
        throw tenon::Error::adopt(error);
    return shape;
}

TEST(Signature, SpacesDoNotMatter) {
    EXPECT_EQ(parse(" i64 ( list<str>, opt< f32 > ) "), parse("i64(list<str>,opt<f32>)"));
    EXPECT_NE(parse("struct<P>{x:i32,y:i32}"), parse("struct<P>{y:i32,x:i32}"));
}

TEST(Signature, MistakesAreLocated) {
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "expected a type, such as i32 for int, at column 5",
                 parse("i64(int)"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "expected '>' at column 9", parse("list<str"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "expected a type at column 6", parse("void(void)"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "in the enum's range", parse("enum<E>:u8{a=256}"));
    EXPECT_FAILS(TN_LIMIT, "12 arguments", parse("void(i8,i8,i8,i8,i8,i8,i8,i8,i8,i8,i8,i8,i8)"));
    std::string deep;
    for (int depth = 0; depth < 100'000; ++depth) deep += "list<";
    EXPECT_FAILS(TN_LIMIT, "64 deep", parse(deep));
}

} // namespace
} // namespace test
