#pragma once

#include <string>

#include <tenon/tenon.hpp>

namespace test {

struct Speaker {
    virtual ~Speaker() = default;
    virtual std::string speak() const = 0;
    virtual int legs() const = 0;
};
TENON_INTERFACE(Speaker, "zoo.Speaker/1", speak, legs);

} // namespace test
