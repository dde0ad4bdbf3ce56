// Writing machine code, and the memory that it runs in.
#pragma once

#include <memory>
#include <span>

#include <asmjit/x86.h>

#include "jit/x86/layout.hpp"

namespace tenon::jit {

namespace x86 = asmjit::x86;

// Its pages are mapped twice, so that none is both writable and executable.
class CodeMemory {
public:
    struct Release {
        void operator()(void* code) const noexcept { runtime->release(code); }
        asmjit::JitRuntime* runtime;
    };
    using Code = std::unique_ptr<void, Release>;

    CodeMemory();

    std::uint8_t* writable_view(const Code& code) const;

private:
    friend class Assembly;

    asmjit::JitRuntime runtime_;
};

class Assembly : public x86::Assembler {
public:
    explicit Assembly(CodeMemory& memory);

    // Throws the first error of any instruction.
    CodeMemory::Code finish();

    // A source is a 64-bit register, a constant or a place in memory. The flags are kept.
    void load(const x86::Gp& into, const asmjit::Operand& source, bool is_wide);

    // Uses rax, which no source may be or lie behind. The words for the stack go at rsp.
    void pass_arguments(const CallLayout& layout, std::span<const asmjit::Operand> sources);

    // Twelve i128.
    static constexpr std::int32_t argument_bytes = 192;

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

// A register or a place in memory, as that many bytes of it. A constant stays as it is.
asmjit::Operand resized(const asmjit::Operand& operand, std::size_t bytes) noexcept;

} // namespace tenon::jit
