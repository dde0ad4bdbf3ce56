// meter.c, in C++.
#include "meter.hpp"

#include <stdexcept>

namespace shop {
namespace {

enum class Unit : std::uint8_t { Litres, Gallons };
TENON_ENUM(Unit, "shop.Unit", Litres, Gallons);

struct Device {
    void count_move() { ++moves; }
    void check_peer(const tenon::Ref<>& peer) const {
        if (peer == tenon::self()) throw std::invalid_argument("not itself");
    }

    std::string name;
    int moves = 0;
};

struct Plain : Device, Meter {
    std::int64_t add(std::int64_t times) override {
        if (times < 0) throw std::invalid_argument("times is negative");
        const std::int64_t total = count + times * step;
        if (tenon::emit<Allow>(total)) tenon::emit<Changed>(count = total);
        return count;
    }
    std::string describe() const override { return name + ": " + std::to_string(count); }
    double scaled(std::int8_t by) const { return static_cast<double>(count) / (by * by); }
    std::int64_t twice() const { return 2 * count; }
    bool is_small(std::int64_t total) const { return total < 1000; }

    std::int64_t count = 0;
    std::int16_t step = 0;
    Unit unit = Unit::Litres;
};

struct Loud : Plain {
    std::string describe() const override { return Plain::describe() + "!"; }
};

bool unanimous(bool& total, bool result) { return total = result; }

constexpr auto device = tenon::abstract_type<Device>("shop.Device")
                            .reloadable()
                            .on_unparent<&Device::count_move>()
                            .property<&Device::name>("name")
                            .property<&Device::moves>("moves")
                            .weak_link("peer", "shop.Device")
                            .link_check<&Device::check_peer>()
                            .signal<Changed>();

constexpr auto plain = tenon::type<Plain>("shop.Plain")
                           .extends(device)
                           .reloadable()
                           .implements<Meter>()
                           .method<&Plain::scaled>("scaled")
                           .property<&Plain::count>("count")
                           .property<&Plain::step>("step")
                           .default_value(2)
                           .range(1, 10)
                           .property<&Plain::unit>("unit")
                           .property<&Plain::twice>("twice")
                           .signal<Allow, unanimous>()
                           .last_handler<Allow, &Plain::is_small>();

} // namespace

TENON_EXPORT(tenon::type<Loud>("shop.Loud").extends(plain).reloadable().final());
TENON_EXPORT(plain);
TENON_EXPORT(device);

} // namespace shop

TENON_PLUGIN("meter", "1");
