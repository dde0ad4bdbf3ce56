// Exceptions and interrupts, in machine mode.
#include "cpu/hart.hpp"

namespace rv64 {
namespace {

u64 enter_trap(Hart& hart, u64 cause, u64 value, u64 pc) {
    hart.mepc = pc;
    hart.mcause = cause;
    hart.mtval = value;
    hart.mstatus = hart.mstatus & mstatus_mie ? mstatus_mpie : 0;
    hart.reservation = no_reservation;
    return hart.mtvec & ~u64{3};
}

} // namespace

u64 raise_exception(Hart& hart, u32 cause, u64 value, u64 pc) {
    --hart.minstret; // The instruction has taken from the budget, but does not retire.
    return enter_trap(hart, cause, value, pc);
}

u64 return_from_trap(Hart& hart) {
    hart.mstatus = mstatus_mpie | (hart.mstatus & mstatus_mpie ? mstatus_mie : 0);
    hart.reservation = no_reservation;
    return resume(hart, hart.mepc);
}

u64 resume(Hart& hart, u64 pc) {
    const u64 due = hart.mip & hart.mie;
    if (!due || !(hart.mstatus & mstatus_mie)) return pc;
    const u64 number = due & external_interrupt ? 11 : due & software_interrupt ? 3 : 7;
    const bool is_vectored = hart.mtvec & 1;
    return enter_trap(hart, u64{1} << 63 | number, 0, pc) + (is_vectored ? 4 * number : 0);
}

void spend_time(Hart& hart, u32 instructions) {
    hart.budget -= instructions;
    hart.mcycle -= instructions;
    hart.minstret -= instructions;
}

TENON_EXPORT(tenon::helper<&spend_time>("rv64.spend_time"));
TENON_EXPORT(tenon::helper<&raise_exception>("rv64.raise_exception").no_read_globals());
TENON_EXPORT(tenon::helper<&return_from_trap>("rv64.return_from_trap").no_read_globals());
TENON_EXPORT(tenon::helper<&resume>("rv64.resume").no_read_globals());

} // namespace rv64
