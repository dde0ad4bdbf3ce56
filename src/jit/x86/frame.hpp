// The stack frame that all the blocks of a run share, from rsp upwards.
#pragma once

#include "jit/x86/assembly.hpp"

namespace tenon::jit::frame {

// After the arguments of calls comes a word for each register, in which it waits out a call.
inline x86::Mem saved(std::uint32_t id) noexcept {
    return x86::qword_ptr(x86::rsp, Assembly::argument_bytes + static_cast<std::int32_t>(8 * id));
}

// That of rsp says where to jump to end the run, with the Outcome in rax and rcx.
inline x86::Mem way_out() noexcept { return saved(x86::Gp::kIdSp); }

inline constexpr std::int32_t spills_offset = Assembly::argument_bytes + 16 * 8;

inline x86::Mem spill(std::uint32_t index) noexcept {
    return x86::qword_ptr(x86::rsp, spills_offset + static_cast<std::int32_t>(8 * index));
}

// A block that needs more makes a frame of its own below this one.
inline constexpr std::uint32_t shared_spills = 32;

constexpr std::int32_t size_with(std::uint32_t spills) noexcept {
    return spills_offset + static_cast<std::int32_t>((spills + 1) / 2 * 16);
}

} // namespace tenon::jit::frame
