// An interface that differs between versions 1 and 2 of the plugins that include it.
#pragma once

#include <string>
#include <type_traits>

#include <tenon/tenon.hpp>

namespace plant {

struct Serial {
    virtual ~Serial() = default;
    using Number = std::conditional_t<VERSION == 1, int, std::string>;
    virtual Number serial() const = 0;
};
TENON_INTERFACE(Serial, "plant.Serial/1", serial);

} // namespace plant
