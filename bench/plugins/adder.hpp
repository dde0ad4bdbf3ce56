#pragma once

#include <tenon/tenon.hpp>

namespace bench {

struct Adder {
    virtual ~Adder() = default;
    virtual int add(int a, int b) = 0;
};
TENON_INTERFACE(Adder, "bench.Adder/1", add);

struct Small : Adder {
    int add(int a, int b) override { return a + b; }
    void set(int next) { value = next; }

    int value = 0;
    TENON_STATE(value);
};

} // namespace bench
