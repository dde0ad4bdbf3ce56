// An i128 reaches a function whatever arguments come before it. On AArch64 it must start in an even
// register, so each way of calling has to count the registers that the earlier arguments take.
#include <cstdarg>
#include <iostream>

#include <tenon/jit.hpp>
#include <tenon/tenon.hpp>

namespace {

__extension__ using Wide = __int128;

struct Floats {
    float x, y, z;
};
TENON_STRUCT(Floats, "Floats", x, y, z);

struct Mixed {
    float x;
    std::int32_t count;
};
TENON_STRUCT(Mixed, "Mixed", x, count);

struct Large {
    std::int64_t x, y, z;
};
TENON_STRUCT(Large, "Large", x, y, z);

std::int64_t digits(Wide wide) { return static_cast<std::int64_t>((wide >> 64) * 10 + wide % 16); }

std::int64_t two_gaps(int first, Wide second, int third, Wide fourth) {
    return first * std::int64_t{100000} + digits(second) * 1000 + third * std::int64_t{100} +
           digits(fourth);
}
TENON_EXPORT(tenon::helper<&two_gaps>("test.two_gaps"));

template <class T> std::int64_t after(T, Wide wide, int last) { return digits(wide) * 10 + last; }

// NOLINTNEXTLINE(*-variadic*, cert-dcl50-cpp)
std::int64_t variadic(int first, Wide second, ...) {
    va_list rest;
    va_start(rest, second);
    const int third = va_arg(rest, int);
    const Wide fourth = va_arg(rest, Wide);
    va_end(rest);
    return two_gaps(first, second, third, fourth);
}

} // namespace

int main() { // NOLINT(*-exception-escape)
    int failures = 0;
    const auto expect = [&](const char* way, std::int64_t wanted, const tenon::Value& got) {
        if (got.as<std::int64_t>() == wanted) return;
        std::cerr << way << " gave " << got.to_string() << " and not " << wanted << '\n';
        ++failures;
    };
    const tenon::Int128 second{3, 2};
    const tenon::Int128 fourth{6, 5};

    expect("a foreign function", 123456,
           tenon::Foreign(&two_gaps, "i64(i32,i128,i32,i128)")(1, second, 4, fourth));
    expect("a variadic function", 123456,
           tenon::Foreign(&variadic, "i64(i32,i128,...,i32,i128)")(1, second, 4, fourth));
    expect("a struct of floats", 234,
           tenon::Foreign(&after<Floats>,
                          "i64(struct<Floats>{x:f32,y:f32,z:f32},i128,i32)")(Floats{}, second, 4));
    expect("a mixed struct", 234,
           tenon::Foreign(&after<Mixed>,
                          "i64(struct<Mixed>{x:f32,count:i32},i128,i32)")(Mixed{}, second, 4));
    expect("a large struct", 234,
           tenon::Foreign(&after<Large>,
                          "i64(struct<Large>{x:i64,y:i64,z:i64},i128,i32)")(Large{}, second, 4));

    tenon::Runtime runtime;
    expect("a helper", 123456, runtime.helper("test.two_gaps")(1, second, 4, fourth));

    tn_fn pointer = nullptr;
    tenon::checked(tn_helper_callback, runtime.helper("test.two_gaps").handle(), &pointer);
    const auto callback = reinterpret_cast<decltype(&two_gaps)>(pointer);
    expect("a callback", 123456, callback(1, Wide{2} << 64 | 3, 4, Wide{5} << 64 | 6));

    const tenon::jit::CodeCache cache(runtime, {.env_size = sizeof(std::int64_t)});
    const tenon::jit::Ir ir(cache);
    const auto result = ir.temp<tenon::jit::I64>();
    ir.call<&two_gaps>(result, 1, 3, 4, 6);
    ir.exit(result);
    cache.compile(0, ir);
    std::int64_t environment = 0;
    expect("generated code", 103406, cache.run(0, &environment).value);
    return failures;
}
