#include <unistd.h>

#include <tenon/jit.hpp>

#include "support/files.hpp"
#include "support/types.hpp"

namespace test {
namespace {

struct Quotient {
    int whole;
    int rest;
};
TENON_STRUCT(Quotient, "div_t", whole, rest);

struct WideMixed {
    std::int64_t count;
    double real;
};
TENON_STRUCT(WideMixed, "Wide", count, real);
struct NarrowMixed {
    std::int32_t count;
    float first;
    float real;
};
TENON_STRUCT(NarrowMixed, "Narrow", count, first, real);

template <class Struct, class... Before> double weigh(Before..., double x, Struct mixed, double y) {
    return x + 10 * static_cast<double>(mixed.count) + 100 * mixed.real + 1000 * y;
}

// Through libffi, and through thunks.
struct ForeignCall : testing::TestWithParam<bool> {
    static tenon::Foreign from(const char* library, const char* signature) {
        return {tenon::Library(library), signature, GetParam() ? tn_jit_thunk : nullptr};
    }
    static tenon::Foreign libc(const char* signature) { return from("libc.so.6", signature); }
};
INSTANTIATE_TEST_SUITE_P(, ForeignCall, testing::Bool(),
                         [](const auto& each) { return each.param ? "Thunk" : "Libffi"; });

TEST_P(ForeignCall, CallsLibm) {
    const tenon::Foreign pow = from("libm.so.6", "f64 pow(f64, f64)");
    EXPECT_EQ(pow(2.0, 0.5).as<double>(), 1.4142135623730951);
    EXPECT_EQ(pow(2, 10).as<double>(), 1024);
    EXPECT_EQ(pow.call_with(std::vector<tenon::Value>{3, 2.0}).as<double>(), 9);
    EXPECT_EQ(from("libm.so.6", "\tf32  ldexpf (f32,int) ; ")(1.5, -2).as<float>(), 0.375F);

    std::int32_t exponent = 0;
    EXPECT_EQ(from("libm.so.6", "f64 frexp(f64, ptr)")(48.0, &exponent).as<double>(), 0.75);
    EXPECT_EQ(exponent, 6);
}

TEST_P(ForeignCall, ACopyOutlivesTheOriginal) {
    auto original = std::make_unique<tenon::Foreign>(libc("i32 abs(i32)"));
    const tenon::Foreign copy = *original;
    original.reset();
    EXPECT_EQ(copy(-7).as<int>(), 7);
}

TEST_P(ForeignCall, CallsZlib) {
    const tenon::Foreign crc32 = from("libz.so.1", "u64 crc32(u64, list<u8>, u32)");
    EXPECT_EQ(crc32(0, "123456789", 9).as<std::uint32_t>(), 0xcbf43926);
    EXPECT_EQ(crc32(0, std::vector<std::uint8_t>(4, 0), 4).as<std::uint32_t>(), 0x2144df1c);
    EXPECT_EQ(crc32(0, std::vector<int>(4, 0), 4).as<std::uint32_t>(), 0x2144df1c);
    EXPECT_EQ(crc32(7, std::vector<std::uint8_t>(), 0).as<int>(), 7) << "null would reset it";
}

TEST_P(ForeignCall, PassesAndReturnsStrings) {
    const tenon::Foreign strlen = libc("u64 strlen(str)");
    EXPECT_EQ(strlen("naïve").as<int>(), 6);
    EXPECT_EQ(strlen(std::string_view("cut here", 3)).as<int>(), 3);
    EXPECT_EQ(strlen(std::string_view()).as<int>(), 0);

    const tenon::Foreign strchr = libc("str strchr(str, int)");
    EXPECT_EQ(strchr("key=value", int{'='}).as<std::string>(), "=value");
    EXPECT_EQ(strchr("key", int{'='}).kind(), TN_KIND_NONE);

    EXPECT_EQ(libc("i64 strtol(str, ptr, int)")("-ff", nullptr, 16).as<int>(), -255);
    EXPECT_EQ(libc("int mblen(opt<str>, u64)")(nullptr, 0).as<int>(), 0);
}

TEST_P(ForeignCall, FillsABufferFromAVariadicFunction) {
    char text[32] = {};
    const auto written = libc("int snprintf(buffer<u8>, u64, str, ..., str, i32, f64)")(
        std::span<char>(text), sizeof text, "%s %d %.2f", "at", -3, 2.499);
    EXPECT_EQ(written.as<int>(), 10);
    EXPECT_STREQ(text, "at -3 2.50");
}

TEST_P(ForeignCall, ReturnsAStruct) {
    const auto [whole, rest] =
        libc("struct<div_t>{whole:i32,rest:i32} div(int, int)")(17, 5).as<Quotient>();
    EXPECT_EQ(whole, 3);
    EXPECT_EQ(rest, 2);
}

TEST_P(ForeignCall, PassesAMixedStructInAnyRegister) {
    const auto after = [](auto... before) {
        std::string start = "f64(";
        ((start += "i32,", static_cast<void>(before)), ...);
        const tenon::Foreign wide(&weigh<WideMixed, decltype(before)...>,
                                  start + "f64,struct<Wide>{count:i64,real:f64},f64)");
        const tenon::Foreign narrow(&weigh<NarrowMixed, decltype(before)...>,
                                    start +
                                        "f64,struct<Narrow>{count:i32,first:f32,real:f32},f64)");
        EXPECT_EQ(wide(before..., 1.0, WideMixed{2, 3}, 4.0).template as<double>(), 4321);
        EXPECT_EQ(narrow(before..., 1.0, NarrowMixed{2, 9, 3}, 4.0).template as<double>(), 4321);
    };
    after(0, 0, 0, 0);
    after(0, 0, 0, 0, 0);
    after(0, 0, 0, 0, 0, 0);
}

TEST_P(ForeignCall, TakesCharactersAsTextOrAsAPlace) {
    char text[4] = {'a', 'b', 'c', 'd'};
    char* const end = &text[3];
    const tenon::Foreign fill = libc("ptr memset(ptr, int, u64)");
    fill(end, 0, 1);
    fill(text, int{'z'}, 2);
    EXPECT_STREQ(text, "zzc");
    EXPECT_EQ(libc("u64 strlen(str)")(text).as<int>(), 3);
    EXPECT_EQ(libc("u64 strlen(ptr)")("four").as<int>(), 4);
    EXPECT_FAILS(TN_WRONG_TYPE, "expected ptr", fill(3.0, 0, 0));
    EXPECT_EQ(libc("int getpid(void)")().as<int>(), getpid());
}

TEST_P(ForeignCall, TakesAnAddressInPlaceOfAName) {
    const tenon::Foreign is_odd(
        +[](std::uint8_t number, bool) { return number % 2 == 1; }, "bool(u8, bool)",
        GetParam() ? tn_jit_thunk : nullptr);
    EXPECT_TRUE(is_odd(255U, false).as<bool>());
    EXPECT_FALSE(is_odd(2, true).as<bool>());
    EXPECT_FAILS(TN_OUT_OF_RANGE, "argument 1: 256 does not fit u8", is_odd(256U, true));
}

TEST_P(ForeignCall, KeepsItsLibraryLoaded) {
    const auto is_mapped = [] {
        return read_file("/proc/self/maps").find("libneighbour.so") != std::string::npos;
    };
    tenon::Foreign version =
        from(PLUGIN_DIRECTORY "/neighbour2/libneighbour.so", "int neighbour_version()");
    EXPECT_EQ(version().as<int>(), 2);
    EXPECT_TRUE(is_mapped());
    version = {};
    EXPECT_FALSE(is_mapped());
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "is null", version());
}

TEST_P(ForeignCall, RefusesWrongArguments) {
    const tenon::Foreign abs = libc("int abs(int)");
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "cannot call abs: it takes 1 argument, not 2", abs(1, 2));
    EXPECT_FAILS(TN_WRONG_TYPE, "cannot call abs: argument 1: expected i32", abs("1"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "does not fit i32", abs(std::int64_t{1} << 31));
    const tenon::Foreign strlen = libc("u64 strlen(str)");
    EXPECT_FAILS(TN_WRONG_TYPE, "expected str", strlen(nullptr));
    EXPECT_FAILS(TN_WRONG_TYPE, "expected str", strlen(1U));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "NUL, at byte 2", strlen(std::string_view("a\0b", 3)));
    EXPECT_FAILS(TN_WRONG_TYPE, "expected buffer<u8>",
                 libc("void bzero(buffer<u8>, u64)")("ab", 2));
}

TEST(ForeignSignature, IsRefusedWithItsColumnBeforeAnyThunkIsMade) {
    const tenon::Library libm("libm.so.6");
    const auto make = [&](const char* signature) {
        tenon::Foreign(libm, signature, [](const tn_prototype*, tn_invoker*, tn_error**) {
            ADD_FAILURE() << "a thunk was asked for";
            return TN_OK;
        });
    };
    const std::pair<const char*, const char*> mistakes[] = {
        {"double pow(double, double)",
         "such as i32, u64, f64, ptr, str, list<u8> or buffer<u8> at column 1"},
        {"f64 pow(f64 f64)", "expected ',' or ')' at column 13"},
        {"f64 pow(f64, f64", "expected ',' or ')' at column 17"},
        {"f64 pow(f64,)", "at column 13"},
        {"f64 pow", "expected '(' at column 8"},
        {"f64 pow(f64) const", "expected the end at column 14"},
        {"f64 pow(f64, void)", "void is only a result) at column 14"},
        {"f64 pow(list<str>)", "a list or buffer of numbers, at column 9"},
        {"f64 pow(ref)", "at column 9"},
        {"list<u8> pow()", "str or ptr, since C gives no sizes, at column 1"},
        {"f64 pow(f64, ..., f32)", "at column 19"},
        {"f64 pow(..., f64)", "at column 9"},
        {"f64(f64)", "names no function"},
        {"", "is empty"}};
    for (const auto& mistake : mistakes)
        EXPECT_FAILS(TN_INVALID_ARGUMENT, mistake.second, make(mistake.first));
    EXPECT_FAILS(TN_LIMIT, "12 arguments at most",
                 make("void pow(i8,i8,i8,i8,i8,i8,i8,i8,i8,i8,i8,i8,i8)"));
    EXPECT_FAILS(TN_NOT_FOUND, "libm.so.6 has no symbol pwo", make("f64 pwo(f64, f64)"));
}

} // namespace
} // namespace test
