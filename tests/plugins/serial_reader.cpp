// A plugin that keeps a device of plant.cpp by an interface that differs between versions 1 and 2.
#include "serial.hpp"

namespace {

struct Reader {
    void hold(tenon::Ref<plant::Serial> given) { device = std::move(given); }
    std::string read() const { return tenon::Value(device->serial()).to_string(); }

    tenon::Ref<plant::Serial> device;
};

} // namespace

TENON_PLUGIN("serial_reader", VERSION == 1 ? "1" : "2");
TENON_NEEDS("device");
TENON_EXPORT(tenon::type<Reader>("plant.Reader")
                 .method<&Reader::hold>("hold")
                 .method<&Reader::read>("read")
                 .reloadable());
