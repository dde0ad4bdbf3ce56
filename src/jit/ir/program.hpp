// Defines the JIT's internal form of a block: a list of type-checked operations in which every
// variable has 32 or 64 bits. An i128 occupies two variables.
#pragma once

#include <memory>

#include "jit/ir/callee.hpp"
#include "jit/ir/environment.hpp"

namespace tenon::jit {

// A slot is the number of a variable. Global number N has slot N. After the globals come a value
// that means "no variable", the pointer to the environment, and the temporaries.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = core::limits::jit_globals;
inline constexpr Slot env_slot = no_slot + 1;
inline constexpr Slot first_temp = no_slot + 2;
static_assert(sizeof(GlobalSet) * 8 == core::limits::jit_globals);

constexpr bool is_global(Slot slot) noexcept { return slot < no_slot; }

// Holds an input of an operation: a variable, or the constant `bits` if `slot` is `no_slot`. The
// upper half of a 32-bit constant is zero.
struct Input {
    static Input of(Slot slot) noexcept { return {0, slot}; }
    bool is_constant() const noexcept { return slot == no_slot; }
    bool operator==(const Input&) const = default;

    std::uint64_t bits = 0;
    Slot slot = no_slot;
};

// An opcode is a tn_op or one of the three internal codes below. The builder lowers TN_OP_BITCAST
// through TN_OP_HIGH to moves and additions, and leaves TN_OP_LOAD and TN_OP_STORE only for 64-bit
// accesses.
using Opcode = std::uint8_t;
inline constexpr Opcode op_call = TN_OP_CHAIN + 1;
inline constexpr Opcode op_fetch = op_call + 1; // Loads the global `out` from the environment.
inline constexpr Opcode op_flush = op_call + 2; // Stores the global `in[0]` in the environment.

// Holds one operation. The inputs of a load are {base, index}, and those of a store are {value,
// base, index}. An operation with a condition compares its first two inputs.
struct Op {
    Opcode code = TN_OP_MOVE;
    bool is_wide = true;
    bool compares_wide = true;
    bool is_cold = false;
    tn_condition condition = TN_EQ;
    Slot out = no_slot;
    std::uint32_t target = 0; // Holds a label's number, or for a call an index into Program::calls.
    std::int32_t offset = 0;
    // Numbers the user's operation that this Op came from, starting at 1. It is zero if a pass
    // inserted the Op.
    std::uint32_t position = 0;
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

    // Before place_globals(), this set holds the globals whose values must be up to date at the
    // call. Afterwards it holds the globals to store in the environment if the helper raises an
    // error.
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

    // Returns the globals whose values must be up to date when `op` runs, although they are not
    // among its inputs. Returns null unless `op` is a call, an exit or a chain.
    const GlobalSet* observed_by(const Op& op) const noexcept {
        return op.code == op_call ? &calls[op.target].observed
               : leaves_block(op) ? &observed_at_exit
                                  : nullptr;
    }

    static bool leaves_block(const Op& op) noexcept {
        return op.code == TN_OP_EXIT || op.code == TN_OP_CHAIN;
    }
    static bool jumps_to_label(const Op& op) noexcept {
        return op.code == TN_OP_JUMP || op.code == TN_OP_BRANCH;
    }
    bool falls_through(const Op& op) const noexcept {
        return op.code == op_call ? calls[op.target].returns()
                                  : op.code != TN_OP_JUMP && !leaves_block(op);
    }

    const Environment* environment = nullptr;
    std::vector<Op> ops;
    std::vector<Call> calls;
    Slot slot_count = first_temp;
    std::uint32_t label_count = 0;
    GlobalSet observed_at_exit;
};

} // namespace tenon::jit
