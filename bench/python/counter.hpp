// The class that each binding gives to Python.
#pragma once

namespace bench {

struct Counter {
    int add(int a, int b) const { return a + b; }

    int value = 7;
};

} // namespace bench
