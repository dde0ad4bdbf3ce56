// The parent of all devices, and the simplest of them.
#include "interfaces.hpp"

namespace rv64 {
namespace {

struct Device : Registers {
    u64 read(u64, u32) override { return 0; }
    void write(u64, u32, u64) override {}

    u64 base = 0;
    u64 extent = 0;
};

// SiFive's test finisher.
struct Finisher : Device {
    void write(u64 offset, u32, u64 value) override {
        const u64 command = offset == 0 ? value & 0xffff : 0;
        if (command == 0x5555) tenon::emit<Finished>(0);
        if (command == 0x3333) tenon::emit<Finished>(value >> 16 & 0xffff);
    }
};

constexpr auto device = tenon::abstract_type<Device>("rv64.Device")
                            .implements<Registers>()
                            .property<&Device::base>("base")
                            .property<&Device::extent>("size")
                            .reloadable();

TENON_EXPORT(device);
TENON_EXPORT(tenon::type<Finisher>("rv64.Finisher").extends(device).signal<Finished>());

} // namespace
} // namespace rv64
