// A block's operations, checked and in their plainest form: every variable has 32 or 64 bits, and
// an i128 is two of them.
#pragma once

#include <memory>

#include "jit/ir/environment.hpp"

namespace tenon::jit {

struct Callee;

// The globals come first, under their own numbers.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = limits::globals;
inline constexpr Slot env_slot = no_slot + 1;
inline constexpr Slot first_temp = no_slot + 2;
static_assert(sizeof(GlobalSet) * 8 == limits::globals);

constexpr bool is_global(Slot slot) noexcept { return slot < no_slot; }

// A variable, or else a constant. That of a 32-bit type has no higher bits.
struct Input {
    static Input of(Slot slot) noexcept { return {0, slot}; }
    bool is_constant() const noexcept { return slot == no_slot; }
    bool operator==(const Input&) const = default;

    std::uint64_t bits = 0;
    Slot slot = no_slot;
};

// A tn_op, or one of these. BITCAST to HIGH do not occur, and LOAD and STORE have 64 bits.
using Opcode = std::uint8_t;
inline constexpr Opcode op_call = TN_OP_CHAIN + 1;
inline constexpr Opcode op_fetch = op_call + 1; // From the environment into the global `out`.
inline constexpr Opcode op_flush = op_call + 2; // From the global `in[0]` into the environment.

// A load reads base and index; a store reads its value and then those. A comparison comes first.
struct Op {
    Opcode code = TN_OP_MOVE;
    bool is_wide = true;
    bool compares_wide = true;
    bool is_cold = false;
    tn_condition condition = TN_EQ;
    Slot out = no_slot;
    std::uint32_t target = 0; // A label, or an index into the calls.
    std::int32_t offset = 0;
    std::uint32_t position = 0; // Of the operation that was written.
    std::array<Input, 4> in{};
};

struct Call {
    bool reads_globals() const noexcept { return !(flags & TN_HELPER_NO_READ_GLOBALS); }
    bool writes_globals() const noexcept { return !(flags & TN_HELPER_NO_WRITE_GLOBALS); }
    bool may_raise() const noexcept { return !(flags & TN_HELPER_NO_SIDE_EFFECTS); }
    bool returns() const noexcept { return !(flags & TN_HELPER_NO_RETURN); }

    std::shared_ptr<tn_helper> helper;
    std::string name;
    std::string signature;
    std::uint32_t flags = 0;
    std::vector<Input> inputs;
    std::array<Slot, 2> outputs = {no_slot, no_slot};

    // The globals whose values it needs. Once they have been placed: those to store if it raises.
    GlobalSet observed;
    const Callee* callee = nullptr;
};

struct Program {
    template <class Visit> void each_input(const Op& op, Visit visit) const {
        for (const Input& each : op.in)
            if (!each.is_constant()) visit(each.slot);
        if (op.code != op_call) return;
        for (const Input& each : calls[op.target].inputs)
            if (!each.is_constant()) visit(each.slot);
    }

    template <class Visit> void each_output(const Op& op, Visit visit) const {
        if (op.out != no_slot) visit(op.out);
        if (op.code != op_call) return;
        for (const Slot each : calls[op.target].outputs)
            if (each != no_slot) visit(each);
    }

    // The globals that it needs without naming them, or null.
    const GlobalSet* observed_by(const Op& op) const noexcept {
        return op.code == op_call ? &calls[op.target].observed
               : leaves(op)       ? &observed_at_exit
                                  : nullptr;
    }

    static bool leaves(const Op& op) noexcept {
        return op.code == TN_OP_EXIT || op.code == TN_OP_CHAIN;
    }
    static bool names_target(const Op& op) noexcept {
        return op.code == TN_OP_JUMP || op.code == TN_OP_BRANCH;
    }
    bool falls_through(const Op& op) const noexcept {
        return op.code == op_call ? calls[op.target].returns()
                                  : op.code != TN_OP_JUMP && !leaves(op);
    }

    const Environment* environment = nullptr;
    std::vector<Op> ops;
    std::vector<Call> calls;
    Slot slot_count = first_temp;
    std::uint32_t label_count = 0;
    GlobalSet observed_at_exit;
};

} // namespace tenon::jit
