// The processor as an object. A reload carries its registers over, and the new code translates the
// guest afresh.
#include "cpu/translator.hpp"

namespace rv64 {
namespace {

struct Cpu : Processor, Hart {
    bool run(i64 instructions) override {
        const tenon::Ref<> self = tenon::self();
        const auto linked_bus = self.resolve<Bus>("bus");
        const auto linked_clock = self.resolve<Clock>("clock");
        if (!own_translator) own_translator.emplace(linked_bus->ram(), is_interpreted);
        bus = &linked_bus;
        clock = &linked_clock;
        translator = &*own_translator;

        add_to_budget(is_interpreted ? instructions / 16 + 16 : instructions); // For as long.
        if (can_run()) {
            pc = resume(*this, pc & ~u64{1});
            translator->run(*this);
        }
        add_to_budget(-budget);
        return can_run();
    }

    void halt() override { is_halted = true; }
    void set_pending(u64 pending) { mip = pending; }

    bool is_interpreted = false;

private:
    // An interrupt ends a wait even if it cannot be taken.
    bool can_run() {
        if (mip & mie) is_waiting = false;
        return !is_halted && !is_waiting;
    }

    void add_to_budget(i64 amount) {
        budget += amount;
        mcycle += static_cast<u64>(amount);
        minstret += static_cast<u64>(amount);
    }

    std::optional<Translator> own_translator;

    TENON_STATE(TENON_BASE(Hart), TENON_FRESH(bus), TENON_FRESH(clock), TENON_FRESH(translator),
                TENON_FRESH(own_translator));
};

} // namespace
} // namespace rv64

using rv64::Cpu;

TENON_PLUGIN("cpu", "1.0");
// clang-format off
TENON_EXPORT(tenon::type<Cpu>("rv64.Cpu")
    .description("One RV64IMAC hart, in machine mode.")
    .implements<rv64::Processor>()
    .weak_link<rv64::Bus>("bus")
    .link<rv64::Clock>("clock")
    .method<&Cpu::set_pending>("set_pending")
    .property<&Cpu::pc>("pc")
    .property<&Cpu::is_interpreted>("interpreted").description("Takes effect at the start, or at a reload.")
    .reloadable());
// clang-format on
