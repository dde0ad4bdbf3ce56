// Lays out the stack frame that all the blocks of a run share. From rsp upwards it holds the stack
// arguments of calls, a save slot for each of the 16 registers, and the spilled temporaries.
#pragma once

#include "jit/x86/assembly.hpp"

namespace tenon::jit::frame {

// Returns the slot in which register `id` is saved during a call.
inline x86::Mem saved(std::uint32_t id) noexcept {
    return x86::qword_ptr(x86::rsp, Assembly::argument_bytes + static_cast<std::int32_t>(8 * id));
}

// Returns the slot that holds the address of the epilogue, which reuses the save slot of rsp. To
// end the run, jump to that address with Outcome::value in rax and Outcome::reason in rcx.
inline x86::Mem exit_address() noexcept { return saved(x86::Gp::kIdSp); }

inline constexpr std::int32_t spills_offset = Assembly::argument_bytes + 16 * 8;

inline x86::Mem spill(std::uint32_t index) noexcept {
    return x86::qword_ptr(x86::rsp, spills_offset + static_cast<std::int32_t>(8 * index));
}

// The shared frame has this many spill slots. A block that needs more allocates an extra frame
// below the shared frame.
inline constexpr std::uint32_t shared_spills = 32;

constexpr std::int32_t size_with(std::uint32_t spills) noexcept {
    return spills_offset + static_cast<std::int32_t>((spills + 1) / 2 * 16);
}

} // namespace tenon::jit::frame
