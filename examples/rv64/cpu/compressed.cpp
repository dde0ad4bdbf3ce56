// The C extension, as the instructions that it abbreviates.
#include <initializer_list>

#include "cpu/instruction.hpp"

namespace rv64 {
namespace {

constexpr u32 zero = 0;
constexpr u32 ra = 1;
constexpr u32 sp = 2;

u32 r_type(Opcode opcode, u32 funct3, u32 funct7, u32 rd, u32 rs1, u32 rs2) {
    return funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode;
}

u32 i_type(Opcode opcode, u32 funct3, u32 rd, u32 rs1, u32 immediate) {
    return r_type(opcode, funct3, 0, rd, rs1, 0) | immediate << 20;
}

u32 s_type(u32 funct3, u32 base, u32 source, u32 offset) {
    return r_type(op_store, funct3, offset >> 5, offset & 31, base, source);
}

u32 b_type(u32 funct3, u32 rs1, u32 offset) {
    return r_type(op_branch, funct3, bits(offset, 12, 12) << 6 | bits(offset, 10, 5),
                  bits(offset, 4, 1) << 1 | bits(offset, 11, 11), rs1, zero);
}

u32 j_type(u32 offset) {
    return bits(offset, 20, 20) << 31 | bits(offset, 10, 1) << 21 | bits(offset, 11, 11) << 20 |
           bits(offset, 19, 12) << 12 | op_jal;
}

class Expander {
public:
    explicit Expander(u32 half) : half_(half) {}

    // The cases are in octal: the quadrant, and then funct3.
    u32 word() const {
        const u32 small = extended(upper({5}) | lower({4, 3, 2, 1, 0}), 6);
        const u32 word_offset = upper({5, 4, 3}) | lower({2, 6});
        const u32 double_offset = upper({5, 4, 3}) | lower({7, 6});
        const u32 branch_offset = extended(upper({8, 4, 3}) | lower({7, 6, 2, 1, 5}), 9);
        switch (bits(half_, 1, 0) << 3 | bits(half_, 15, 13)) {
        case 000: return add_to_sp(low_prime_, upper({5, 4, 9, 8, 7, 6, 2, 3}));
        case 002: return i_type(op_load, 2, low_prime_, high_prime_, word_offset);
        case 003: return i_type(op_load, 3, low_prime_, high_prime_, double_offset);
        case 006: return s_type(2, high_prime_, low_prime_, word_offset);
        case 007: return s_type(3, high_prime_, low_prime_, double_offset);
        case 010: return i_type(op_imm, 0, rd_, rd_, small);
        case 011: return rd_ == zero ? 0 : i_type(op_imm_32, 0, rd_, rd_, small);
        case 012: return i_type(op_imm, 0, rd_, zero, small);
        case 013:
            if (rd_ == sp) return add_to_sp(sp, extended(upper({9}) | lower({4, 6, 8, 7, 5}), 10));
            return small == 0 ? 0 : small << 12 | rd_ << 7 | op_lui;
        case 014: return arithmetic(small);
        case 015: return j_type(extended(upper({11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5}), 12));
        case 016: return b_type(0, high_prime_, branch_offset);
        case 017: return b_type(1, high_prime_, branch_offset);
        case 020: return i_type(op_imm, 1, rd_, rd_, small & 63);
        case 022:
            return rd_ == zero ? 0
                               : i_type(op_load, 2, rd_, sp, upper({5}) | lower({4, 3, 2, 7, 6}));
        case 023:
            return rd_ == zero ? 0
                               : i_type(op_load, 3, rd_, sp, upper({5}) | lower({4, 3, 8, 7, 6}));
        case 024: return jump_or_add();
        case 026: return s_type(2, sp, rs2_, upper({5, 4, 3, 2, 7, 6}));
        case 027: return s_type(3, sp, rs2_, upper({5, 4, 3, 8, 7, 6}));
        default: return 0; // Floating point, or reserved.
        }
    }

private:
    // An immediate is scattered. These put the bits from 12, or from 6, downwards in their places.
    u32 upper(std::initializer_list<int> places) const { return gather(12, places); }
    u32 lower(std::initializer_list<int> places) const { return gather(6, places); }

    u32 gather(int from, std::initializer_list<int> places) const {
        u32 value = 0;
        for (const int place : places) value |= (half_ >> from-- & 1) << place;
        return value;
    }

    static u32 extended(u32 value, u32 width) {
        return static_cast<u32>(sign_extend(value, width));
    }

    static u32 add_to_sp(u32 rd, u32 amount) {
        return amount == 0 ? 0 : i_type(op_imm, 0, rd, sp, amount);
    }

    u32 arithmetic(u32 small) const {
        const u32 rd = high_prime_;
        switch (bits(half_, 11, 10)) {
        case 0: return i_type(op_imm, 5, rd, rd, small & 63);
        case 1: return i_type(op_imm, 5, rd, rd, (small & 63) | 0x400);
        case 2: return i_type(op_imm, 7, rd, rd, small);
        default: break;
        }
        const u32 which = bits(half_, 6, 5);
        const u32 funct7 = which == 0 ? 0x20 : 0;
        constexpr u32 sub_xor_or_and[] = {0, 4, 6, 7};
        if (!bits(half_, 12, 12))
            return r_type(op_op, sub_xor_or_and[which], funct7, rd, rd, low_prime_);
        return which < 2 ? r_type(op_op_32, 0, funct7, rd, rd, low_prime_) : 0;
    }

    u32 jump_or_add() const {
        const bool links_or_adds = bits(half_, 12, 12);
        if (rs2_ != zero) return r_type(op_op, 0, 0, rd_, links_or_adds ? rd_ : zero, rs2_);
        if (rd_ == zero) return links_or_adds ? ebreak : 0;
        return i_type(op_jalr, 0, links_or_adds ? ra : zero, rd_, 0);
    }

    const u32 half_;
    const u32 rd_ = bits(half_, 11, 7);
    const u32 rs2_ = bits(half_, 6, 2);
    const u32 high_prime_ = 8 + bits(half_, 9, 7); // The short fields name x8 to x15.
    const u32 low_prime_ = 8 + bits(half_, 4, 2);
};

} // namespace

Instruction expand(u32 half) { return {Expander(half).word()}; }

} // namespace rv64
