// Allocates registers. Each variable keeps one register or memory location for its whole block, so
// a jump never has to move a value.
#pragma once

#include "jit/passes/flow.hpp"

namespace tenon::jit {

// Names registers by their numbers in the x86 encoding. Three are never allocated: rax and rcx are
// scratch registers within an operation, and rbp points to the environment.
namespace registers {
using Id = std::uint8_t;
inline constexpr Id rdx = 2, rbx = 3, rbp = 5, rsi = 6, rdi = 7;
inline constexpr Id none = 16;
inline constexpr Id callee_saved[] = {rbx, 12, 13, 14, 15};
inline constexpr Id caller_saved[] = {10, 11, 9, 8, rdi, rsi, rdx};
inline constexpr Id for_residents[] = {rbx, 12, 13, 14, 15, rsi, rdi, 8, 9};
} // namespace registers

// Lists the resident globals: the hot globals that keep a register in every block. Element i lives
// in `registers::for_residents[i]`.
using Residents = std::vector<Slot>;

struct Allocation {
    Allocation(const Program& program, std::span<const BasicBlock> basic_blocks,
               const Residents& residents);

    // These two vectors are indexed by slot. A global without a register stays in the environment,
    // and a temporary without a register gets a spill slot on the stack.
    std::vector<registers::Id> register_of;
    std::vector<std::uint32_t> spill_of;
    std::uint32_t spill_count = 0;

    // Holds a mask for each call, with a bit for each register that the call may overwrite and
    // whose value is needed afterwards.
    std::vector<std::uint16_t> saved_around;
};

} // namespace tenon::jit
