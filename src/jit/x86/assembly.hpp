// Wraps asmjit's assembler.
#pragma once

#include <span>

#include <asmjit/x86.h>

#include "base/limits.hpp"
#include "jit/x86/code_memory.hpp"
#include "jit/x86/layout.hpp"

namespace tenon::jit {

namespace x86 = asmjit::x86;

class Assembly : public x86::Assembler {
public:
    explicit Assembly(CodeMemory& memory);

    // Copies the code to executable memory. Throws if any instruction failed to assemble.
    CodeMemory::Code finish();

    // Moves `source`, which is a 64-bit register, a constant or a memory operand, to `into`. It
    // moves 64 bits if `is_wide`, and otherwise 32. Leaves the processor's flags unchanged.
    void load(const x86::Gp& into, const asmjit::Operand& source, bool is_wide);

    // Moves each source to the register or the stack slot that `layout` gives it. Stack arguments
    // start at rsp. Overwrites rax, so no source may be rax or be addressed through rax.
    void pass_arguments(const CallLayout& layout, std::span<const asmjit::Operand> sources);

    // Generated code reserves this much stack for the arguments of the functions that it calls,
    // enough even if every argument is an i128.
    static constexpr std::int32_t argument_bytes = 16 * core::limits::arguments;

private:
    struct FirstError final : asmjit::ErrorHandler {
        void handleError(asmjit::Error error, const char*, asmjit::BaseEmitter*) override {
            if (!code) code = error;
        }
        asmjit::Error code = 0;
    };

    void load_word(const x86::Gp& into, const asmjit::Operand& source, CallLayout::Size size);

    CodeMemory& memory_;
    FirstError first_error_;
    asmjit::CodeHolder holder_;
};

inline x86::Gp sized(const x86::Gp& reg, bool is_wide) noexcept {
    return is_wide ? x86::Gp(reg.r64()) : x86::Gp(reg.r32());
}

// Returns a register or memory operand with its size changed to `bytes`. Returns a constant
// unchanged.
asmjit::Operand resized(const asmjit::Operand& operand, std::size_t bytes) noexcept;

} // namespace tenon::jit
