// Gives each variable one place for the whole of its block, so that a jump moves nothing.
#pragma once

#include "jit/passes/flow.hpp"

namespace tenon::jit {

// By their numbers in instructions. rax and rcx are for use within an operation, and rbp is `env`.
namespace registers {
using Id = std::uint8_t;
inline constexpr Id rdx = 2, rbx = 3, rbp = 5, rsi = 6, rdi = 7;
inline constexpr Id none = 16;
inline constexpr Id callee_saved[] = {rbx, 12, 13, 14, 15};
inline constexpr Id caller_saved[] = {10, 11, 9, 8, rdi, rsi, rdx};
inline constexpr Id for_residents[] = {rbx, 12, 13, 14, 15, rsi, rdi, 8, 9};
} // namespace registers

// The hot globals that have a register in every block, in the order of `for_residents`.
using Residents = std::vector<Slot>;

struct Allocation {
    Allocation(const Program& program, std::span<const Run> runs, const Residents& residents);

    // By variable. Without a register, a global lies in the environment and a temporary on the
    // stack.
    std::vector<registers::Id> register_of;
    std::vector<std::uint32_t> spill_of;
    std::uint32_t spill_count = 0;

    // By call: a bit for each register that it may change, and that is needed afterwards.
    std::vector<std::uint16_t> saved_around;
};

} // namespace tenon::jit
