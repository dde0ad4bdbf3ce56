// Plain C++ classes and a function, in a shared library.
#pragma once

#include "../plugins/data.hpp"

namespace bench::native {

struct Small {
    Small();
    virtual ~Small();
    virtual int add(int a, int b);

    int value = 0;
};

struct Sink {
    Sink();
    virtual ~Sink();
    virtual double glance(const Reading& reading);
};

int add(int a, int b);

} // namespace bench::native
