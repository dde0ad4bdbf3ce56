// A plugin that keeps a device of plant.cpp by an interface that differs between versions 1 and 2.
#include <tenon/tenon.hpp>

namespace plant {

struct Serial {
    virtual ~Serial() = default;
    using Number = std::conditional_t<VERSION == 1, int, std::string>;
    virtual Number serial() const = 0;
};
TENON_INTERFACE(Serial, "plant.Serial/1", serial);

} // namespace plant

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
