// Eight interfaces, and a signal.
#pragma once

#include <tenon/tenon.hpp>

namespace bench {

#define BENCH_FACE(n)                         \
    struct Face##n {                          \
        virtual ~Face##n() = default;         \
        virtual int number##n() { return n; } \
    };                                        \
    TENON_INTERFACE(Face##n, "bench.Face" #n "/1", number##n)

BENCH_FACE(1);
BENCH_FACE(2);
BENCH_FACE(3);
BENCH_FACE(4);
BENCH_FACE(5);
BENCH_FACE(6);
BENCH_FACE(7);
BENCH_FACE(8);

using Fired = tenon::Signal<"fired", void(int)>;

} // namespace bench
