#pragma once

#include <span>

#include <tenon/tenon.hpp>

namespace bench {

struct Service {
    virtual ~Service() = default;
    virtual int add(int a, int b) = 0;
    virtual int add_ends(std::span<const std::uint8_t> bytes) = 0;
};
TENON_INTERFACE(Service, "bench.Service/1", add, add_ends);

} // namespace bench
