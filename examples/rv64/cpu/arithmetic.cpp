// The integer and multiplication instructions.
#include "cpu/block.hpp"

namespace rv64 {
namespace {

using Source = jit::Operand<jit::I64>;

// By funct3. The comparisons and mulhsu are no single operation, and stand here as moves.
constexpr tn_op base_operations[] = {TN_OP_ADD, TN_OP_SHL, TN_OP_MOVE, TN_OP_MOVE,
                                     TN_OP_XOR, TN_OP_SHR, TN_OP_OR,   TN_OP_AND};
constexpr tn_op m_operations[] = {TN_OP_MUL, TN_OP_MUL_HIGH, TN_OP_MOVE, TN_OP_MUL_HIGH_U,
                                  TN_OP_DIV, TN_OP_DIV_U,    TN_OP_REM,  TN_OP_REM_U};

constexpr u32 multiplies = 0x01;
constexpr u32 alternative = 0x20; // sub and sra

bool is_word(Instruction instruction) { return instruction.opcode() & 0x08; }
bool has_immediate(Instruction instruction) { return !(instruction.opcode() & 0x20); }

// The part of funct7 that is not an immediate.
u32 variant_of(Instruction instruction) {
    if (!has_immediate(instruction)) return instruction.funct7();
    if (instruction.funct3() % 4 != 1) return 0;
    return is_word(instruction) ? instruction.funct7() : instruction.funct7() & ~1U;
}

// Unsigned, a negative `a` is 2^64 too large, which adds `b` to the upper half.
void multiply_mixed(const jit::Ir& ir, jit::I64 d, Source a, Source b) {
    const auto excess = ir.temp<jit::I64>();
    ir.sar(excess, a, 63);
    ir.bit_and(excess, excess, b);
    ir.mul_high_u(d, a, b);
    ir.sub(d, d, excess);
}

} // namespace

bool is_arithmetic(Instruction instruction) {
    const u32 funct3 = instruction.funct3();
    const u32 variant = variant_of(instruction);
    if (variant == alternative) return funct3 == 0 || funct3 == 5;
    if (variant == multiplies)
        return !has_immediate(instruction) && (!is_word(instruction) || funct3 == 0 || funct3 >= 4);
    return variant == 0 && (!is_word(instruction) || funct3 == 0 || funct3 % 4 == 1);
}

void write_arithmetic(const jit::Ir& ir, Instruction instruction, jit::I64 d, Source a, Source b) {
    const u32 funct3 = instruction.funct3();
    const u32 variant = variant_of(instruction);
    if (has_immediate(instruction)) b = instruction.i_immediate();
    const tn_op op = variant == alternative  ? (funct3 == 0 ? TN_OP_SUB : TN_OP_SAR)
                     : variant == multiplies ? m_operations[funct3]
                                             : base_operations[funct3];
    if (op == TN_OP_MOVE && variant == multiplies) return multiply_mixed(ir, d, a, b);
    if (op == TN_OP_MOVE) return ir.compare(d, funct3 == 2 ? TN_LT : TN_LTU, a, b);
    if (!is_word(instruction)) return ir.binary(op, d, a, b);

    // The low half of a sum or a product depends on the low halves alone.
    if (funct3 == 0) {
        ir.binary(op, d, a, b);
        return ir.extend<i32>(d, d);
    }
    const auto narrow_a = ir.temp<jit::I32>();
    const auto narrow_b = ir.temp<jit::I32>();
    ir.extend<u32>(narrow_a, a);
    ir.extend<u32>(narrow_b, b);
    ir.binary(op, narrow_a, narrow_a, narrow_b);
    ir.extend<i32>(d, narrow_a);
}

} // namespace rv64
