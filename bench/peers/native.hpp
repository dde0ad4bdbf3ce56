// A plain C++ class in a shared library.
#pragma once

namespace bench::native {

struct Small {
    Small();
    virtual ~Small();
    virtual int add(int a, int b);

    int value = 0;
};

} // namespace bench::native
