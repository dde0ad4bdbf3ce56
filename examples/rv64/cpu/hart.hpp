// A hart's state, and the helpers through which generated code does all but the common work.
#pragma once

#include "cpu/instruction.hpp"

namespace rv64 {

class Translator;

enum Cause : u32 {
    fetch_fault = 1,
    illegal_instruction = 2,
    breakpoint = 3,
    misaligned_load = 4,
    load_fault = 5,
    misaligned_store = 6,
    store_fault = 7,
    machine_call = 11
};

inline constexpr u64 mstatus_mie = 1 << 3;
inline constexpr u64 mstatus_mpie = 1 << 7;
inline constexpr u64 no_reservation = 1; // Any real one is aligned.

// The environment of generated code.
struct Hart {
    // The globals.
    u64 x[32] = {};
    i64 budget = 0; // Each instruction that is begun takes one.

    u64 pc = 0;      // Between slices, and for access_memory.
    u64 next_pc = 0; // For that too,
    u32 access = 0;  // and so is this instruction.
    bool is_waiting = false;
    bool is_halted = false;

    u64 mstatus = 0;
    u64 mie = 0;
    u64 mip = 0;
    u64 mtvec = 0;
    u64 mscratch = 0;
    u64 mepc = 0;
    u64 mcause = 0;
    u64 mtval = 0;
    u64 mcycle = 0; // Within a slice, these two are ahead by the budget.
    u64 minstret = 0;
    u64 reservation = no_reservation;

    // Only within a slice.
    const tenon::Ref<Bus>* bus = nullptr;
    const tenon::Ref<Clock>* clock = nullptr;
    Translator* translator = nullptr;
};

// These four give the address at which to go on: that of an interrupt, if one is due.
u64 raise_exception(Hart& hart, u32 cause, u64 value, u64 pc);
u64 return_from_trap(Hart& hart);
u64 resume(Hart& hart, u64 pc);
// Any atomic instruction, and the loads and stores that are not plain.
u64 access_memory(Hart& hart);

// What the translator needs to know of a CSR instruction.
enum class CsrAccess : std::uint8_t { Illegal, Plain, Slow, MayInterrupt };
CsrAccess classify_csr_access(Instruction instruction);

// Gives the old value.
u64 access_csr(Hart& hart, u32 word, u64 source, i64 budget);

bool is_atomic(Instruction instruction);

// Shortens the slice for work that takes as long as that many instructions, but counts as none.
void spend_time(Hart& hart, u32 instructions);

} // namespace rv64
