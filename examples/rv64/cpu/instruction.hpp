// The fields of an instruction, by the names in the RISC-V manual.
#pragma once

#include "interfaces.hpp"

namespace rv64 {

enum Opcode : u32 {
    op_load = 0x03,
    op_misc_mem = 0x0f,
    op_imm = 0x13,
    op_auipc = 0x17,
    op_imm_32 = 0x1b,
    op_store = 0x23,
    op_amo = 0x2f,
    op_op = 0x33,
    op_lui = 0x37,
    op_op_32 = 0x3b,
    op_branch = 0x63,
    op_jalr = 0x67,
    op_jal = 0x6f,
    op_system = 0x73
};

inline constexpr u32 ebreak = 0x00100073;

// Bits `high` down to `low`.
constexpr u32 bits(u32 word, int high, int low) { return word >> low & ((2U << (high - low)) - 1); }

constexpr i64 sign_extend(u64 value, u32 width) {
    return static_cast<i64>(value << (64 - width)) >> (64 - width);
}

struct Instruction {
    u32 opcode() const { return bits(word, 6, 0); }
    u32 rd() const { return bits(word, 11, 7); }
    u32 funct3() const { return bits(word, 14, 12); }
    u32 rs1() const { return bits(word, 19, 15); }
    u32 rs2() const { return bits(word, 24, 20); }
    u32 funct7() const { return bits(word, 31, 25); }
    u32 csr() const { return bits(word, 31, 20); }

    i64 i_immediate() const { return sign_extend(csr(), 12); }
    i64 s_immediate() const { return sign_extend(funct7() << 5 | rd(), 12); }
    i64 u_immediate() const { return sign_extend(word & 0xfffff000, 32); }
    i64 b_immediate() const {
        return sign_extend(bits(word, 31, 31) << 12 | bits(word, 7, 7) << 11 |
                               bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1,
                           13);
    }
    i64 j_immediate() const {
        return sign_extend(bits(word, 31, 31) << 20 | bits(word, 19, 12) << 12 |
                               bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1,
                           21);
    }

    u32 word;
};

// The instruction that a compressed one stands for. Zero, which is illegal, if there is none.
Instruction expand(u32 half);

} // namespace rv64
