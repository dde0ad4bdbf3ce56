#pragma once

#include <tenon/tenon.hpp>

#include "data.hpp"

namespace bench {

struct Receiver {
    virtual ~Receiver() = default;
    virtual double glance(const Reading& reading) = 0;

    // This is not timed. It shows that the whole struct arrives.
    virtual bool is_intact(const Reading& reading) = 0;
};
TENON_INTERFACE(Receiver, "bench.Receiver/1", glance, is_intact);

} // namespace bench
