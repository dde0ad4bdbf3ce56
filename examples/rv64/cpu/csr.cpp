// The control and status registers of a hart that has only machine mode.
#include "cpu/hart.hpp"

namespace rv64 {
namespace {

enum Number : u32 {
    csr_mstatus = 0x300,
    csr_misa = 0x301,
    csr_mie = 0x304,
    csr_mtvec = 0x305,
    csr_mscratch = 0x340,
    csr_mepc = 0x341,
    csr_mcause = 0x342,
    csr_mtval = 0x343,
    csr_mip = 0x344,
    csr_mcycle = 0xb00,
    csr_minstret = 0xb02,
    csr_cycle = 0xc00,
    csr_time = 0xc01,
    csr_instret = 0xc02
};

constexpr u64 previous_mode_is_machine = 3 << 11;
constexpr u64 extension(char letter) { return u64{1} << (letter - 'A'); }
constexpr u64 rv64imac =
    u64{2} << 62 | extension('I') | extension('M') | extension('A') | extension('C');

// Those that have no case below are zero, and ignore writes.
bool exists(u32 number) {
    const auto in = [number](u32 first, u32 last) { return number >= first && number <= last; };
    return in(csr_mstatus, csr_misa) || in(csr_mie, csr_mtvec) || in(csr_mscratch, csr_mip) ||
           number == 0x320 || in(0x323, 0x33f) || // mcountinhibit and mhpmevent
           (in(0x3a0, 0x3af) && number % 2 == 0) || in(0x3b0, 0x3ef) || // pmpcfg and pmpaddr
           number == csr_mcycle || in(csr_minstret, 0xb1f) || in(csr_cycle, 0xc1f) ||
           in(0x7a0, 0x7a3) || // The debug triggers, of which there are none.
           in(0xf11, 0xf15);   // mvendorid to mconfigptr
}

// Setting or clearing with x0, or with the number 0, only reads.
bool writes(Instruction instruction) {
    return instruction.funct3() % 4 == 1 || instruction.rs1() != 0;
}

// `ahead` is by how much the counters are, before this instruction.
u64 read_csr(const Hart& hart, u32 number, u64 ahead) {
    switch (number) {
    case csr_mstatus: return hart.mstatus | previous_mode_is_machine;
    case csr_misa: return rv64imac;
    case csr_mie: return hart.mie;
    case csr_mtvec: return hart.mtvec;
    case csr_mscratch: return hart.mscratch;
    case csr_mepc: return hart.mepc;
    case csr_mcause: return hart.mcause;
    case csr_mtval: return hart.mtval;
    case csr_mip: return hart.mip;
    case csr_mcycle:
    case csr_cycle: return hart.mcycle - ahead;
    case csr_minstret:
    case csr_instret: return hart.minstret - ahead;
    case csr_time: return (*hart.clock)->now();
    default: return 0;
    }
}

// The next instruction reads from a counter just what was written.
void write_csr(Hart& hart, u32 number, u64 value, u64 ahead) {
    switch (number) {
    case csr_mstatus: hart.mstatus = value & (mstatus_mie | mstatus_mpie); break;
    case csr_mie:
        hart.mie = value & (software_interrupt | timer_interrupt | external_interrupt);
        break;
    case csr_mtvec: hart.mtvec = value % 4 < 2 ? value : hart.mtvec; break;
    case csr_mscratch: hart.mscratch = value; break;
    case csr_mepc: hart.mepc = value & ~u64{1}; break;
    case csr_mcause: hart.mcause = value; break;
    case csr_mtval: hart.mtval = value; break;
    case csr_mcycle: hart.mcycle = value + ahead - 1; break;
    case csr_minstret: hart.minstret = value + ahead - 1; break;
    default: break;
    }
}

} // namespace

CsrAccess classify_csr_access(Instruction instruction) {
    const u32 number = instruction.csr();
    const bool is_read_only = number >> 10 == 3;
    if (instruction.funct3() % 4 == 0 || !exists(number) || (is_read_only && writes(instruction)))
        return CsrAccess::Illegal;
    if (number == csr_time) return CsrAccess::Slow;
    return writes(instruction) && (number == csr_mstatus || number == csr_mie)
               ? CsrAccess::MayInterrupt
               : CsrAccess::Plain;
}

u64 access_csr(Hart& hart, u32 word, u64 source, i64 budget) {
    const Instruction instruction{word};
    const auto ahead = static_cast<u64>(budget) + 1;
    const u64 old = read_csr(hart, instruction.csr(), ahead);
    const u32 kind = instruction.funct3() % 4;
    if (writes(instruction))
        write_csr(hart, instruction.csr(),
                  kind == 1   ? source
                  : kind == 2 ? old | source
                              : old & ~source,
                  ahead);
    return old;
}

TENON_EXPORT(tenon::helper<&access_csr>("rv64.access_csr").no_read_globals());

} // namespace rv64
