// Generates the machine code of a block. This module handles code layout, jumps and calls, and
// leaves the other operations to Selector.
#pragma once

#include "jit/engine/engine.hpp"
#include "jit/x86/assembly.hpp"
#include "jit/x86/registers.hpp"

namespace tenon::jit {

struct NativeCallee final : Callee {
    explicit NativeCallee(PinnedHelper pinned)
        : Callee(std::move(pinned)), layout(system_v, *code->prototype) {}

    const CallLayout layout;
};

// Writes the code of `program` to `out`, and adds a Link to `block` for each chain to a constant
// key. A link's `patch_offset` locates the aligned 32-bit displacement of its jump, which is zero
// while the link is unconnected.
void generate(const Program& program, const Residents& residents, const JumpTable& table,
              Block& block, Assembly& out);

} // namespace tenon::jit
