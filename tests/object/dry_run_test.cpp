// Asking whether a value or a handler would be accepted, without an object.
#include <cmath>

#include "support/types.hpp"

namespace test {
namespace {

tn_shape parsed(const char* signature) {
    tn_shape shape = 0;
    ok(tn_shape_parse, signature, &shape);
    return shape;
}

void check_range(const tenon::Value& value, const char* signature, const tenon::Value& minimum,
                 const tenon::Value& maximum) {
    ok(tn_value_check_range, value.handle(), parsed(signature), minimum.handle(), maximum.handle());
}

void check_handler(const char* signal, const char* handler, std::uint32_t flags = 0) {
    ok(tn_shape_check_handler, parsed(signal), parsed(handler), flags);
}

TEST(DryRun, ARangeIncludesItsBoundsAndMayLackEither) {
    EXPECT_NO_THROW(check_range(-3, "i8", -3, 5U));
    EXPECT_NO_THROW(check_range(5.0, "i8", -3, 5U));
    EXPECT_NO_THROW(check_range(100, "i8", 0, {}));
    EXPECT_NO_THROW(check_range("text", "str", {}, {}));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "-4 is out of range: the minimum is -3",
                 check_range(-4, "i8", -3, {}));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "6 is out of range: the maximum is 5",
                 check_range(6, "i8", {}, 5));
}

TEST(DryRun, ARangeComparesAsThePropertyWouldHoldTheValue) {
    EXPECT_NO_THROW(check_range(0.1F, "f32", 0, 0.1));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "the maximum is 0.1", check_range(0.1F, "f64", 0, 0.1));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "nan is out of range", check_range(NAN, "f64", 0, {}));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "300 does not fit u8", check_range(300, "u8", {}, {}));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "only a number", check_range("b", "str", "a", {}));
}

TEST(DryRun, AHandlerMayTakeFewerArgumentsButMustGiveTheResult) {
    EXPECT_NO_THROW(check_handler("void(i32,str)", "bool(i32)"));
    EXPECT_FAILS(TN_MISMATCH, "the signal is void(i32), and the handler void(i32,str)",
                 check_handler("void(i32)", "void(i32,str)"));
    EXPECT_FAILS(TN_MISMATCH, "the handler void(str)", check_handler("void(i32)", "void(str)"));
    EXPECT_FAILS(TN_MISMATCH, "the handler void()", check_handler("bool()", "void()"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "i32 is not the signature of a call",
                 check_handler("void()", "i32"));
}

TEST(DryRun, AQueuedHandlerCanGiveNoResultAndFillNoBuffer) {
    EXPECT_NO_THROW(check_handler("void(i32)", "void()", TN_CONNECT_QUEUED));
    for (const char* signal : {"bool()", "void(buffer<u8>)"})
        EXPECT_FAILS(TN_INVALID_ARGUMENT, "a handler on a queue",
                     check_handler(signal, signal, TN_CONNECT_QUEUED));
}

} // namespace
} // namespace test
