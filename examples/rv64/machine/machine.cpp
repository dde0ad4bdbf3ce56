// The board: RAM, the bus, and the pump that runs the processor a slice at a time.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "machine/image.hpp"

namespace rv64 {
namespace {

struct Machine : Bus {
    void start() {
        if (image.empty())
            throw std::invalid_argument("it needs an image: --set machine.image=GUEST.elf");
        const tenon::Ref<> self = tenon::self();
        memory.reset(
            static_cast<char*>(std::calloc(ram_mib, 1 << 20))); // Pages come as they are used.
        if (!memory) throw std::bad_alloc();
        ram_size = u64{ram_mib} << 20;
        const Image loaded(image, {memory.get(), ram_size});
        tohost = loaded.tohost;
        tohost_size = loaded.tohost_size;
        map_devices(self);
        processor = self.resolve<Processor>("processor");
        processor.set("pc", loaded.entry);

        pump = tenon::Source::data(self.queue(), tenon::Merge::Or, "pump");
        pump.connect<tenon::Source::Event>(self, "run_slice").detach();
        wake();
        pump.activate();
    }
    void stop() const { pump.cancel(); }

    // Between two slices come timers, the shell's commands and reloads.
    void run_slice() const try {
        if (processor->run(slice)) wake();
    } catch (const tenon::Error&) {
        finish(1);
        throw;
    }

    void wake() const {
        if (pump) pump.merge(1);
    }

    void finish(i32 status) const {
        processor->halt();
        tenon::emit<Finished>(status);
    }

    Ram ram() const override {
        return {reinterpret_cast<std::uintptr_t>(memory.get()), ram_size, tohost};
    }

    std::optional<u64> load(u64 address, u32 size) override {
        u64 value = 0;
        if (const char* const place = in_ram(address, size)) {
            std::memcpy(&value, place, size);
            return value;
        }
        const Mapping* const found = device_at(address, size);
        return found ? std::optional(found->device->read(address - found->base, size))
                     : std::nullopt;
    }

    bool store(u64 address, u32 size, u64 value) override {
        if (char* const place = in_ram(address, size)) {
            std::memcpy(place, &value, size);
            if (address + size > tohost && address < tohost + tohost_size) obey_tohost();
            return true;
        }
        const Mapping* const found = device_at(address, size);
        if (found) found->device->write(address - found->base, size, value);
        return found != nullptr;
    }

    std::string image;
    u32 ram_mib = 128;
    i64 slice = 250000;

private:
    struct Mapping {
        u64 base;
        u64 size;
        tenon::Ref<Registers> device;
    };

    static bool lies_within(u64 address, u32 size, u64 base, u64 extent) {
        return size >= 1 && size <= 8 && extent >= size && address - base <= extent - size;
    }

    void map_devices(const tenon::Ref<>& self) {
        for (const tenon::MemberInfo& each : self.members())
            if (each.kind == TN_MEMBER_CHILD)
                if (const tenon::Ref<> child = self.resolve(each.name); child.is("rv64.Device"))
                    devices.push_back(
                        {child.get<u64>("base"), child.get<u64>("size"), child.as<Registers>()});
    }

    char* in_ram(u64 address, u32 size) const {
        return lies_within(address, size, ram_base, ram_size) ? memory.get() + (address - ram_base)
                                                              : nullptr;
    }

    const Mapping* device_at(u64 address, u32 size) const {
        for (const Mapping& each : devices)
            if (lies_within(address, size, each.base, each.size)) return &each;
        return nullptr;
    }

    // An odd value is twice the status, and one more.
    void obey_tohost() {
        const u64 value = load(tohost, tohost_size).value_or(0);
        if (value % 2 == 1) finish(static_cast<i32>(std::min<u64>(value / 2, 255)));
    }

    std::unique_ptr<char, void (*)(void*)> memory{nullptr, std::free};
    u64 ram_size = 0;
    u64 tohost = 0;
    u32 tohost_size = 8;
    std::vector<Mapping> devices;
    tenon::Ref<Processor> processor;
    tenon::Source pump;
};

} // namespace
} // namespace rv64

using rv64::Machine;

TENON_PLUGIN("machine", "1.0");
// clang-format off
TENON_EXPORT(tenon::type<Machine>("rv64.Machine")
    .description("RAM and a bus. Its children that are devices answer at their addresses.")
    .implements<rv64::Bus>()
    .property<&Machine::image>("image").description("The ELF file to run.")
    .property<&Machine::ram_mib>("ram_mib").range(1, 1 << 20)
    .property<&Machine::slice>("slice").range(16, 1 << 30).description("Instructions between pauses.")
    .link<rv64::Processor>("processor")
    .signal<rv64::Finished>()
    .method<&Machine::run_slice>("run_slice")
    .method<&Machine::wake>("wake")
    .method<&Machine::finish>("finish")
    .on_start<&Machine::start>()
    .on_stop<&Machine::stop>());
// clang-format on
