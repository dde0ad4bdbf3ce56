#include "jit/x86/selector.hpp"

#include <utility>

#include "jit/ir/opcodes.hpp"
#include "jit/x86/frame.hpp"

namespace tenon::jit {
namespace {

namespace inst = x86::Inst;

std::size_t bytes_of(bool is_wide) noexcept { return is_wide ? 8 : 4; }

// Returns true if the constant can be encoded as a sign-extended 32-bit immediate.
bool fits_instruction(const Input& constant, bool is_wide) noexcept {
    return !is_wide || std::in_range<std::int32_t>(static_cast<std::int64_t>(constant.bits));
}

} // namespace

x86::Mem Selector::field_of(Slot global) const noexcept {
    return x86::qword_ptr(x86::rbp, environment_.globals[global].offset);
}

asmjit::Operand Selector::place_of(const Input& input) const noexcept {
    if (input.is_constant()) return asmjit::Imm(input.bits);
    if (const registers::Id id = allocation_.register_of[input.slot]; id != registers::none)
        return x86::gpq(id);
    return is_global(input.slot) ? field_of(input.slot)
                                 : frame::spill(allocation_.spill_of[input.slot]);
}

x86::Gp Selector::in_register(const Input& input, bool is_wide, const x86::Gp& spare) {
    const asmjit::Operand place = place_of(input);
    if (!place.isReg()) out_.load(spare, place, is_wide);
    return sized(place.isReg() ? place.as<x86::Gp>() : spare, is_wide);
}

// Returns `input` in a form that most instructions accept as their second operand. A constant that
// is too large for an immediate is first loaded into `spare`.
asmjit::Operand Selector::as_source(const Input& input, bool is_wide, const x86::Gp& spare) {
    if (!input.is_constant()) return resized(place_of(input), bytes_of(is_wide));
    if (!fits_instruction(input, is_wide)) return in_register(input, is_wide, spare);
    return asmjit::Imm(static_cast<std::int32_t>(input.bits));
}

// Returns the register in which to compute the new value of `slot`. That is the variable's own
// register, or rax if the variable has none or shares it with the input `still_needed`.
x86::Gp Selector::register_for(Slot slot, const Input& still_needed) const noexcept {
    const registers::Id id = allocation_.register_of[slot];
    return id == registers::none || id == allocation_.register_of[still_needed.slot] ? x86::rax
                                                                                     : x86::gpq(id);
}

void Selector::assign(Slot slot, const x86::Gp& from, bool is_wide) {
    const asmjit::Operand place = place_of(Input::of(slot));
    if (place.isReg())
        out_.load(place.as<x86::Gp>(), from, is_wide);
    else
        out_.emit(inst::kIdMov, resized(place, bytes_of(is_wide)), sized(from, is_wide));
}

void Selector::flush(Slot global) {
    const std::size_t bytes = size_of(environment_.globals[global].type);
    if (const asmjit::Operand place = place_of(Input::of(global)); place.isReg())
        out_.emit(inst::kIdMov, resized(field_of(global), bytes), resized(place, bytes));
}

// Returns the memory operand for base + index + offset. May overwrite rax and rcx.
x86::Mem Selector::address(const Input& base, const Input& index, std::int32_t offset) {
    if (index == Input()) return x86::ptr(in_register(base, true, x86::rax), offset);
    const asmjit::Operand places[] = {place_of(base), place_of(index)};
    if (places[0].isReg() || places[1].isReg()) {
        const x86::Gp first = in_register(base, true, x86::rax);
        return x86::ptr(first, in_register(index, true, x86::rax), 0, offset);
    }
    out_.load(x86::rax, places[0], true);
    out_.emit(inst::kIdAdd, x86::rax, as_source(index, true, x86::rcx));
    return x86::ptr(x86::rax, offset);
}

void Selector::emit(const Op& op) {
    switch (op.code) {
    case TN_OP_MOVE: return move(op);
    case TN_OP_ADD: return add_with_lea(op) ? void() : binary(op, inst::kIdAdd);
    case TN_OP_SUB: return binary(op, inst::kIdSub);
    case TN_OP_MUL: return binary(op, inst::kIdImul);
    case TN_OP_MUL_HIGH:
    case TN_OP_MUL_HIGH_U: return multiply_high(op);
    case TN_OP_DIV:
    case TN_OP_DIV_U:
    case TN_OP_REM:
    case TN_OP_REM_U: return divide(op);
    case TN_OP_AND: return binary(op, inst::kIdAnd);
    case TN_OP_OR: return binary(op, inst::kIdOr);
    case TN_OP_XOR: return binary(op, inst::kIdXor);
    case TN_OP_SHL: return shift(op, inst::kIdShl);
    case TN_OP_SHR: return shift(op, inst::kIdShr);
    case TN_OP_SAR: return shift(op, inst::kIdSar);
    case TN_OP_ROTL: return shift(op, inst::kIdRol);
    case TN_OP_ROTR: return shift(op, inst::kIdRor);
    case TN_OP_NEG: return unary(op, inst::kIdNeg);
    case TN_OP_NOT: return unary(op, inst::kIdNot);
    case TN_OP_COMPARE:
        out_.set(compare(op), x86::al);
        return extend(op, x86::rax, TN_OP_EXTEND_U8 - TN_OP_EXTEND_I8);
    case TN_OP_SELECT: return select(op);
    case op_flush: return flush(op.in[0].slot);
    case op_fetch:
        if (const asmjit::Operand place = place_of(Input::of(op.out)); place.isReg())
            out_.load(place.as<x86::Gp>(), field_of(op.out), op.is_wide);
        return;
    default: break;
    }
    if (is_store(op.code)) return store(op);
    if (is_load(op.code))
        return extend(op, address(op.in[0], op.in[1], op.offset), op.code - TN_OP_LOAD_I8);
    extend(op, op.in[0].is_constant() ? in_register(op.in[0], true, x86::rax) : place_of(op.in[0]),
           op.code - TN_OP_EXTEND_I8);
}

void Selector::move(const Op& op) {
    const Input& a = op.in[0];
    const asmjit::Operand place = place_of(Input::of(op.out));
    if (place.isReg())
        out_.load(place.as<x86::Gp>(), place_of(a), op.is_wide);
    else
        out_.emit(inst::kIdMov, resized(place, bytes_of(op.is_wide)),
                  a.is_constant() ? as_source(a, op.is_wide, x86::rax)
                                  : in_register(a, op.is_wide, x86::rax));
}

// Emits an addition as lea, which overwrites neither input and so saves a move. Returns false, and
// emits nothing, if lea does not suit the operands.
bool Selector::add_with_lea(const Op& op) {
    const Input& b = op.in[1];
    const asmjit::Operand places[] = {place_of(op.in[0]), place_of(b)};
    if (!places[0].isReg() || places[0] == place_of(Input::of(op.out)) || places[1].isMem() ||
        (b.is_constant() && !fits_instruction(b, op.is_wide)))
        return false;
    const auto& base = places[0].as<x86::Gp>();
    const x86::Gp sum = register_for(op.out);
    out_.lea(sized(sum, op.is_wide), b.is_constant()
                                         ? x86::ptr(base, static_cast<std::int32_t>(b.bits))
                                         : x86::ptr(base, places[1].as<x86::Gp>()));
    assign(op.out, sum, op.is_wide);
    return true;
}

void Selector::binary(const Op& op, asmjit::InstId instruction) {
    Input a = op.in[0];
    Input b = op.in[1];
    const asmjit::Operand place = place_of(Input::of(op.out));
    if (is_commutative(op.code) && place == place_of(b)) std::swap(a, b);
    const asmjit::Operand source = as_source(b, op.is_wide, x86::rcx);
    if (place.isMem() && place == place_of(a) && !source.isMem() && op.code != TN_OP_MUL) {
        out_.emit(instruction, resized(place, bytes_of(op.is_wide)), source);
        return;
    }
    const x86::Gp work = register_for(op.out, a == b ? Input() : b);
    out_.load(work, place_of(a), op.is_wide);
    out_.emit(instruction, sized(work, op.is_wide), source);
    assign(op.out, work, op.is_wide);
}

// The processor takes the shift count modulo the width, just as the IR does.
void Selector::shift(const Op& op, asmjit::InstId instruction) {
    const Input& count = op.in[1];
    if (!count.is_constant()) out_.load(x86::rcx, place_of(count), false);
    const x86::Gp work = register_for(op.out);
    out_.load(work, place_of(op.in[0]), op.is_wide);
    out_.emit(instruction, sized(work, op.is_wide),
              count.is_constant()
                  ? asmjit::Operand(asmjit::Imm(count.bits % (op.is_wide ? 64 : 32)))
                  : asmjit::Operand(x86::cl));
    assign(op.out, work, op.is_wide);
}

void Selector::unary(const Op& op, asmjit::InstId instruction) {
    const x86::Gp work = register_for(op.out);
    out_.load(work, place_of(op.in[0]), op.is_wide);
    out_.emit(instruction, sized(work, op.is_wide));
    assign(op.out, work, op.is_wide);
}

// Overwrites rdx, which the register allocator keeps free during this operation.
void Selector::multiply_high(const Op& op) {
    out_.load(x86::rax, place_of(op.in[0]), op.is_wide);
    out_.emit(op.code == TN_OP_MUL_HIGH ? inst::kIdImul : inst::kIdMul,
              in_register(op.in[1], op.is_wide, x86::rcx));
    assign(op.out, x86::rdx, op.is_wide);
}

// Handles the divisors 0 and -1 separately, because the processor traps on division by zero and on
// MIN / -1. Overwrites rdx, which the register allocator keeps free during this operation.
void Selector::divide(const Op& op) {
    const bool is_signed = op.code == TN_OP_DIV || op.code == TN_OP_REM;
    const x86::Gp quotient = sized(x86::rax, op.is_wide);
    const x86::Gp remainder = sized(x86::rdx, op.is_wide);
    const x86::Gp divisor = in_register(op.in[1], op.is_wide, x86::rcx);
    const asmjit::Label done = out_.newLabel();
    const auto unless_divisor_is = [&](int special, auto answer) {
        const asmjit::Label other = out_.newLabel();
        out_.cmp(divisor, special);
        out_.short_().jne(other);
        answer();
        out_.short_().jmp(done);
        out_.bind(other);
    };
    out_.load(x86::rax, place_of(op.in[0]), op.is_wide);
    unless_divisor_is(0, [&] {
        out_.mov(remainder, quotient);
        out_.or_(quotient, -1);
    });
    out_.xor_(x86::edx, x86::edx);
    if (is_signed) {
        unless_divisor_is(-1, [&] { out_.neg(quotient); });
        out_.emit(op.is_wide ? inst::kIdCqo : inst::kIdCdq);
    }
    out_.emit(is_signed ? inst::kIdIdiv : inst::kIdDiv, divisor);
    out_.bind(done);
    assign(op.out, op.code >= TN_OP_REM ? remainder : quotient, op.is_wide);
}

// Sign- or zero-extends `source` into the operation's output. `variant` gives the type of `source`:
// 0 to 6 mean i8, u8, i16, u16, i32, u32 and a full 64 bits.
void Selector::extend(const Op& op, const asmjit::Operand& source, int variant) {
    const std::size_t bytes = std::size_t{1} << variant / 2;
    const bool is_signed = variant % 2 == 0 && bytes < bytes_of(op.is_wide);
    const asmjit::InstId instruction = is_signed   ? (bytes == 4 ? inst::kIdMovsxd : inst::kIdMovsx)
                                       : bytes < 4 ? inst::kIdMovzx
                                                   : inst::kIdMov;
    const x86::Gp work = register_for(op.out);
    out_.emit(instruction, sized(work, op.is_wide && (is_signed || bytes == 8)),
              resized(source, bytes));
    assign(op.out, work, op.is_wide);
}

x86::CondCode Selector::compare(const Op& op) {
    using enum x86::CondCode;
    constexpr x86::CondCode codes[] = {kE, kNE, kL, kGE, kLE, kG, kB, kAE, kBE, kA};
    const bool is_wide = op.compares_wide;
    const asmjit::Operand b = as_source(op.in[1], is_wide, x86::rcx);
    const asmjit::Operand a = place_of(op.in[0]);
    out_.emit(inst::kIdCmp,
              a.isMem() && !b.isMem() ? resized(a, bytes_of(is_wide))
                                      : in_register(op.in[0], is_wide, x86::rax),
              b);
    return codes[op.condition];
}

void Selector::select(const Op& op) {
    const x86::CondCode condition = compare(op);
    const x86::Gp work = register_for(op.out, op.in[2]);
    out_.load(work, place_of(op.in[3]), op.is_wide);
    out_.cmov(condition, sized(work, op.is_wide), in_register(op.in[2], op.is_wide, x86::rcx));
    assign(op.out, work, op.is_wide);
}

void Selector::store(const Op& op) {
    const std::size_t bytes = bytes_moved(op.code);
    const x86::Mem place = address(op.in[1], op.in[2], op.offset);
    out_.emit(inst::kIdMov, resized(place, bytes),
              resized(in_register(op.in[0], op.is_wide, x86::rcx), bytes));
}

} // namespace tenon::jit
