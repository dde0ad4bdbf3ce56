#pragma once

#include <cstdint>
#include <string>

#include <tenon/tenon.hpp>

namespace shop {

struct Meter {
    virtual ~Meter() = default;
    virtual std::int64_t add(std::int64_t times) = 0;
    virtual std::string describe() const = 0;
};
TENON_INTERFACE(Meter, "shop.Meter/1", add, describe);

using Changed = tenon::Signal<"changed", void(std::int64_t)>;
using Allow = tenon::Signal<"allow", bool(std::int64_t)>;

} // namespace shop
