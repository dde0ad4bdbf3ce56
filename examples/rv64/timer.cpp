// The CLINT of one hart: a clock of 10 MHz, its comparator, and the software interrupt.
#include <algorithm>
#include <chrono>

#include "interfaces.hpp"

namespace rv64 {
namespace {

using Ticks = std::chrono::duration<u64, std::ratio<1, 10'000'000>>;
constexpr Ticks longest_alarm = std::chrono::hours(1);

constexpr u64 msip_offset = 0;
constexpr u64 mtimecmp_offset = 0x4000;
constexpr u64 mtime_offset = 0xbff8;

u64 host_ticks() {
    return std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

// Its registers have eight bytes, of which an access may take any.
struct Clint : Registers, Clock {
    // The alarm calls a method by name, so it outlasts a reload, which need not stop it.
    void start() {
        if (alarm) return;
        const tenon::Ref<> self = tenon::self();
        alarm = tenon::Source::timer(self.queue(), longest_alarm, Ticks(0), "alarm");
        alarm.connect<tenon::Source::Event>(self, "update").detach();
        update();
        alarm.activate();
    }

    u64 now() const override { return host_ticks() - epoch; }

    u64 read(u64 offset, u32) override {
        const u64 value = whole(offset - offset % 8) >> 8 * (offset % 8);
        if (!(pending & timer_interrupt) && now() >= mtimecmp) update(); // Before the alarm does.
        return value;
    }

    void write(u64 offset, u32 size, u64 value) override {
        const u64 start = offset - offset % 8;
        const u64 mask = (size < 8 ? (u64{1} << 8 * size) - 1 : UINT64_MAX) << 8 * (offset % 8);
        value = (whole(start) & ~mask) | (value << 8 * (offset % 8) & mask);
        if (start == msip_offset) msip = (value & 1) != 0;
        if (start == mtimecmp_offset) mtimecmp = value;
        if (start == mtime_offset) epoch = host_ticks() - value;
        update();
    }

    void update() {
        const u64 time = now();
        if (time < mtimecmp) alarm.set_timer(std::min(Ticks(mtimecmp - time), longest_alarm));
        pending = (msip ? software_interrupt : 0) | (time >= mtimecmp ? timer_interrupt : 0);
        tenon::emit<Interrupts>(pending);
    }

    u64 whole(u64 offset) const {
        if (offset == mtime_offset) return now();
        return offset == mtimecmp_offset ? mtimecmp : offset == msip_offset && msip;
    }

    u64 epoch = host_ticks();
    u64 mtimecmp = 0;
    bool msip = false;
    u64 pending = 0;
    tenon::Source alarm;

    TENON_STATE(epoch, mtimecmp, msip, pending, alarm);
};

} // namespace
} // namespace rv64

using rv64::Clint;

TENON_PLUGIN("timer", "1.0");
TENON_NEEDS("machine");
TENON_EXPORT(tenon::type<Clint>("rv64.Clint")
                 .extends("rv64.Device")
                 .implements<rv64::Registers>()
                 .implements<rv64::Clock>()
                 .signal<rv64::Interrupts>()
                 .method<&Clint::update>("update")
                 .on_start<&Clint::start>()
                 .reloadable());
