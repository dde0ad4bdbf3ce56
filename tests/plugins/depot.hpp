// The messages and interfaces of the depot plugin. The host sees the first version, and VERSION
// stands for the edits that the plugin's author makes later.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tenon/tenon.hpp>

namespace depot {

#if VERSION == 2
enum class Mode { Idle, Reverse, Slow, Stop };

struct Order {
    Mode mode = Mode::Idle;
    std::optional<int> rush;
    int count = 0;
    std::string item;
};

struct Parcel {
    std::string item;
    int floor = 0;
};
#else
enum class Mode { Idle, Stop, Pause };

struct Order {
    std::string item;
    int count = 0;
    Mode mode = Mode::Idle;
    std::optional<std::string> memo{};
};

struct Parcel {
    std::string item;
};
#endif

struct Label {
    std::string text;
    std::vector<int> marks;
};

struct Desk {
    virtual ~Desk() = default;
    virtual Order doubled(const Order& order) const = 0;
    virtual std::string describe(const Order& order) const = 0;
    virtual Order draft(const std::string& mode) const = 0;
    virtual std::uintptr_t address_of_label(const Label& label) const = 0;
    virtual std::uintptr_t address_of_order(const Order& order) const = 0;
};
TENON_INTERFACE(Desk, "depot.Desk/1", doubled, describe, draft, address_of_label, address_of_order);

struct Hatch {
    virtual ~Hatch() = default;
    virtual std::string accept(const Parcel& parcel) const = 0;
};
TENON_INTERFACE(Hatch, "depot.Hatch/1", accept);

using Ordered = tenon::Signal<"ordered", void(const Order&)>;
using Delivered = tenon::Signal<"delivered", void(const Parcel&)>;

} // namespace depot
