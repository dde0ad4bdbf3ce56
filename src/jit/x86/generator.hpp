// A block as machine code.
#pragma once

#include "jit/engine.hpp"
#include "jit/x86/assembly.hpp"
#include "jit/x86/registers.hpp"

namespace tenon::jit {

struct NativeCallee final : Callee {
    explicit NativeCallee(PinnedHelper pinned)
        : Callee(std::move(pinned)), layout(system_v, *code->prototype) {}

    const CallLayout layout;
};

// Adds the block's links. The site of each is the offset of an aligned 32-bit distance to jump,
// which is zero while the link leads nowhere.
void generate(const Program& program, const Residents& residents, const JumpTable& table,
              Block& block, Assembly& out);

} // namespace tenon::jit
