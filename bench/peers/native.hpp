// A plain C++ class and a function, in a shared library.
#pragma once

namespace bench::native {

struct Small {
    Small();
    virtual ~Small();
    virtual int add(int a, int b);

    int value = 0;
};

int add(int a, int b);

} // namespace bench::native
