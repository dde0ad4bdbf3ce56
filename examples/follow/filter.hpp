// What the host and its filters agree on. A filter's type is called "follow.Filter".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <tenon/tenon.hpp>

namespace follow {

class Filter {
public:
    virtual ~Filter() = default;

    // What to print for a line, if anything. Neither has a line ending.
    virtual std::optional<std::string> pass(std::string_view line) = 0;
};
TENON_INTERFACE(Filter, "follow.Filter/1", pass);

} // namespace follow
