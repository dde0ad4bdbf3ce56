// Selects the x86-64 instructions for the operations that do not transfer control.
#pragma once

#include "jit/x86/assembly.hpp"
#include "jit/x86/registers.hpp"

namespace tenon::jit {

// Emits the instructions for one operation at a time. The upper half of the register or stack slot
// of a 32-bit variable is undefined.
class Selector {
public:
    Selector(Assembly& out, const Environment& environment, const Allocation& allocation) noexcept
        : out_(out), environment_(environment), allocation_(allocation) {}

    // Emits any operation except a call, a label, a jump, a branch, an exit or a chain.
    void emit(const Op& op);

    // Emits the comparison of the operation's first two inputs, and returns the condition code to
    // test.
    x86::CondCode compare(const Op& op);

    // Returns where the input is: a 64-bit register, a memory operand or an immediate.
    asmjit::Operand place_of(const Input& input) const noexcept;

    void assign(Slot slot, const x86::Gp& from, bool is_wide);
    void flush(Slot global);

private:
    x86::Mem field_of(Slot global) const noexcept;
    x86::Gp in_register(const Input& input, bool is_wide, const x86::Gp& spare);
    asmjit::Operand as_source(const Input& input, bool is_wide, const x86::Gp& spare);
    x86::Gp register_for(Slot slot, const Input& still_needed = {}) const noexcept;
    x86::Mem address(const Input& base, const Input& index, std::int32_t offset);

    void move(const Op& op);
    void binary(const Op& op, asmjit::InstId instruction);
    bool add_with_lea(const Op& op);
    void shift(const Op& op, asmjit::InstId instruction);
    void unary(const Op& op, asmjit::InstId instruction);
    void multiply_high(const Op& op);
    void divide(const Op& op);
    void extend(const Op& op, const asmjit::Operand& source, int variant);
    void select(const Op& op);
    void store(const Op& op);

    Assembly& out_;
    const Environment& environment_;
    const Allocation& allocation_;
};

} // namespace tenon::jit
