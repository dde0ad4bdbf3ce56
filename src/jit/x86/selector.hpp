// The instructions for each operation that goes on to the next.
#pragma once

#include "jit/x86/assembly.hpp"
#include "jit/x86/registers.hpp"

namespace tenon::jit {

// A variable of 32 bits says nothing of the upper half of its place.
class Selector {
public:
    Selector(Assembly& out, const Environment& environment, const Allocation& allocation) noexcept
        : out_(out), environment_(environment), allocation_(allocation) {}

    // Any but a call, a label, and those that jump or leave.
    void emit(const Op& op);

    // Sets the flags for the operation's condition.
    x86::CondCode compare(const Op& op);

    // A 64-bit register, a place in memory or a constant.
    asmjit::Operand place_of(const Input& input) const noexcept;

    void assign(Slot slot, const x86::Gp& from, bool is_wide);
    void flush(Slot global);

private:
    x86::Mem home_of(Slot global) const noexcept;
    x86::Gp in_register(const Input& input, bool is_wide, const x86::Gp& spare);
    asmjit::Operand as_source(const Input& input, bool is_wide, const x86::Gp& spare);
    x86::Gp register_for(Slot slot, const Input& still_needed = {}) const noexcept;
    x86::Mem address(const Input& base, const Input& index, std::int32_t offset);

    void move(const Op& op);
    void binary(const Op& op, asmjit::InstId instruction);
    bool add_by_address(const Op& op);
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
