// Translating one stretch of guest code to Tenon's IR.
#pragma once

#include <array>
#include <string_view>

#include <tenon/jit.hpp>

#include "cpu/hart.hpp"

namespace rv64 {

namespace jit = tenon::jit;

// A block's key is its address. This one is odd, and is that of the block that calls access_memory.
inline constexpr u64 access_key = 1;

struct Globals {
    std::array<jit::I64, 32> x;
    jit::I64 budget;
};

inline constexpr std::size_t most_instructions = 128; // In a block.

// There is a byte for each line of RAM. Unless it is zero, a store that starts in that line goes to
// access_memory.
inline constexpr int line_bits = 6;
struct Memory {
    Ram ram;
    std::uint8_t* watched_lines;
};

// Every block exits with the address at which to go on. This gives the RAM that it was read from.
std::string_view write_block(const jit::Ir& ir, const Globals& globals, const Memory& memory,
                             u64 pc);

// For the four opcodes of arithmetic. The second takes one that is legal, with its registers.
bool is_arithmetic(Instruction instruction);
void write_arithmetic(const jit::Ir& ir, Instruction instruction, jit::I64 d,
                      jit::Operand<jit::I64> a, jit::Operand<jit::I64> b);

} // namespace rv64
