#pragma once

#include <tenon/tenon.hpp>

namespace geo {

struct Shape {
    virtual ~Shape() = default;
    virtual int corners() const = 0;
};
TENON_INTERFACE(Shape, "geo.Shape/1", corners);

struct Pen {
    virtual ~Pen() = default;
    virtual int width() const = 0;
};
TENON_INTERFACE(Pen, "geo.Pen/1", width);

} // namespace geo
