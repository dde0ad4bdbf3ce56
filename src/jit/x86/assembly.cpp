#include "jit/x86/assembly.hpp"

#include <algorithm>

namespace tenon::jit {

asmjit::Operand resized(const asmjit::Operand& operand, std::size_t bytes) noexcept {
    if (operand.isImm()) return operand;
    if (operand.isMem())
        return operand.as<x86::Mem>().cloneResized(static_cast<std::uint32_t>(bytes));
    const auto& reg = operand.as<x86::Gp>();
    return bytes == 1   ? x86::Gp(reg.r8())
           : bytes == 2 ? x86::Gp(reg.r16())
                        : sized(reg, bytes == 8);
}

Assembly::Assembly(CodeMemory& memory) : memory_(memory) {
    require_success(holder_.init(memory.environment()));
    holder_.setErrorHandler(&first_error_);
    require_success(holder_.attach(this));
    addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign |
                       asmjit::EncodingOptions::kOptimizeForSize);
}

CodeMemory::Code Assembly::finish() {
    require_success(first_error_.code);
    return memory_.add(holder_);
}

void Assembly::load(const x86::Gp& into, const asmjit::Operand& source, bool is_wide) {
    if (source.isReg() && source.id() == into.id()) return;
    emit(x86::Inst::kIdMov, sized(into, is_wide), resized(source, is_wide ? 8 : 4));
}

void Assembly::load_word(const x86::Gp& into, const asmjit::Operand& source,
                         CallLayout::Size size) {
    if (size == CallLayout::Size::Wide)
        load(into, source, true);
    else if (size != CallLayout::Size::SignExtended)
        emit(x86::Inst::kIdMov, into.r32(), resized(source, 4));
    else if (source.isImm())
        mov(into, source.as<asmjit::Imm>().valueAs<std::int32_t>());
    else
        emit(x86::Inst::kIdMovsxd, into, resized(source, 4));
}

void Assembly::pass_arguments(const CallLayout& layout, std::span<const asmjit::Operand> sources) {
    constexpr x86::Gp integers[] = {x86::rdi, x86::rsi, x86::rdx, x86::rcx, x86::r8, x86::r9};
    struct Move {
        x86::Gp into;
        asmjit::Operand source;
        CallLayout::Size size;
    };
    std::vector<Move> moves;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const auto [place, index, size] = layout.words[i];
        if (place == CallLayout::Place::Integer) {
            moves.push_back({integers[index], sources[i], size});
            continue;
        }
        load_word(x86::rax, sources[i], size);
        if (place == CallLayout::Place::Float)
            movq(x86::xmm(index), x86::rax);
        else
            mov(x86::qword_ptr(x86::rsp, static_cast<std::int32_t>(index)), x86::rax);
    }

    // Fill the argument registers as a parallel move: always write a register that no other move
    // still reads. If there is none, the moves form a cycle, which a copy in rax breaks.
    const auto reads = [](const Move& move, const x86::Gp& reg) {
        return move.source.isReg() && move.source.id() == reg.id();
    };
    while (!moves.empty()) {
        auto next = std::ranges::find_if(moves, [&](const Move& move) {
            return std::ranges::none_of(moves, [&](const Move& other) {
                return &other != &move && reads(other, move.into);
            });
        });
        if (next == moves.end()) {
            next = moves.begin();
            mov(x86::rax, next->into);
            for (Move& each : moves)
                if (reads(each, next->into)) each.source = x86::rax;
        }
        load_word(next->into, next->source, next->size);
        moves.erase(next);
    }
}

} // namespace tenon::jit
