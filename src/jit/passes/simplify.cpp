#include "jit/passes/simplify.hpp"

#include <optional>

#include "jit/ir/evaluate.hpp"
#include "jit/ir/opcodes.hpp"

namespace tenon::jit {
namespace {

// Returns the result of the operation's comparison, or nullopt if that is known only at run time.
std::optional<bool> decide(const Op& op) {
    const auto& [a, b, if_true, if_false] = op.in;
    if (a == b || (a.is_constant() && b.is_constant())) return holds(op, a.bits, b.bits);
    return std::nullopt;
}

// Applies identities such as x + 0 = x and x * 0 = 0 to the variable `a` and the constant `b`.
// Returns nullopt if no identity applies.
std::optional<Input> identity(const Op& op, const Input& a, const Input& b) {
    const std::uint64_t ones = op.is_wide ? UINT64_MAX : UINT32_MAX;
    switch (op.code) {
    case TN_OP_ADD:
    case TN_OP_SUB:
    case TN_OP_XOR: return b.bits == 0 ? std::optional(a) : std::nullopt;
    case TN_OP_OR: return b.bits == 0 ? a : b.bits == ones ? std::optional(b) : std::nullopt;
    case TN_OP_AND: return b.bits == ones ? a : b.bits == 0 ? std::optional(b) : std::nullopt;
    case TN_OP_MUL: return b.bits == 1 ? a : b.bits == 0 ? std::optional(b) : std::nullopt;
    default:
        return is_shift(op.code) && b.bits % (op.is_wide ? 64 : 32) == 0 ? std::optional(a)
                                                                         : std::nullopt;
    }
}

// Returns the constant or the variable that `op` reduces to, or nullopt if `op` must run. May swap
// the inputs of a commutative operation.
std::optional<Input> fold(Op& op) {
    auto& [a, b, if_true, if_false] = op.in;
    if (op.code == TN_OP_MOVE) return a;
    if (op.code == TN_OP_COMPARE || op.code == TN_OP_SELECT) {
        const std::optional<bool> truth = decide(op);
        if (!truth) return std::nullopt;
        return op.code == TN_OP_COMPARE ? Input{*truth} : *truth ? if_true : if_false;
    }
    if (a.is_constant() && b.is_constant())
        return Input{compute(op.code, op.is_wide, a.bits, b.bits)};
    if (a.is_constant() && is_commutative(op.code)) std::swap(a, b);
    if (b.is_constant()) return identity(op, a, b);
    if (a == b && (op.code == TN_OP_AND || op.code == TN_OP_OR)) return a;
    if (a == b && (op.code == TN_OP_SUB || op.code == TN_OP_XOR)) return Input();
    return std::nullopt;
}

// Simplifies a program in one forward walk. It forgets all that it knows about variables at each
// label that is the target of a jump or a branch.
class Simplifier {
public:
    explicit Simplifier(Program& program)
        : program_(program), last_writes_(program.slot_count), references_(program.label_count) {
        for (const Op& op : program.ops)
            if (Program::jumps_to_label(op)) ++references_[op.target];
    }

    void run() {
        std::vector<Op>& ops = program_.ops;
        bool is_reached = true;
        for (Op op : ops) {
            ++now_;
            if (op.code == TN_OP_LABEL) {
                is_reached = reach_label(op, is_reached);
                if (references_[op.target] == 0) continue;
            } else if (!is_reached || !rewrite(op)) {
                if (Program::jumps_to_label(op)) --references_[op.target];
                continue;
            }
            is_reached = program_.falls_through(op);
            ops[kept_++] = op;
        }
        ops.resize(kept_);
    }

private:
    // Records when a variable was last written, as a value of `now_`, and which constant or
    // variable it was copied from, if any.
    struct LastWrite {
        std::uint32_t time = 0;
        std::optional<Input> copy_of;
    };

    // Drops a jump to `label` that comes directly before it, and forgets all that is known about
    // variables if other jumps to it remain. Returns whether control now falls into the label from
    // above; `is_reached` says whether it did before.
    bool reach_label(const Op& label, bool is_reached) {
        if (const Op* const last = kept_ > 0 ? &program_.ops[kept_ - 1] : nullptr;
            last && Program::jumps_to_label(*last) && last->target == label.target) {
            --kept_;
            --references_[label.target];
            is_reached = true;
        }
        if (references_[label.target] > 0) all_unknown_since_ = now_;
        return is_reached;
    }

    // Replaces `input` with the constant or the variable that it is known to be a copy of.
    void resolve(Input& input) const {
        const auto& [time, copy_of] = last_writes_[input.slot];
        if (!copy_of || time < all_unknown_since_ || last_writes_[copy_of->slot].time > time)
            return;
        if (time < globals_unknown_since_ && (is_global(input.slot) || is_global(copy_of->slot)))
            return;
        input = *copy_of;
    }

    // Simplifies `op` in place. Returns false if `op` has no effect and can be dropped.
    bool rewrite(Op& op) {
        for (Input& each : op.in) resolve(each);
        std::optional<Input> result;
        if (op.code == op_call) {
            Call& call = program_.calls[op.target];
            for (Input& each : call.inputs) resolve(each);
            if (call.writes_globals()) globals_unknown_since_ = now_;
        } else if (op.code == TN_OP_BRANCH) {
            const std::optional<bool> is_taken = decide(op);
            if (is_taken == false) return false;
            if (is_taken) op.code = TN_OP_JUMP, op.in = {};
        } else if (is_computation(op.code)) {
            result = fold(op);
            if (result == Input::of(op.out)) return false;
            if (result) op.code = TN_OP_MOVE, op.in = {*result};
        }
        program_.each_output(op, [&](Slot slot) { last_writes_[slot] = {now_, result}; });
        return true;
    }

    Program& program_;
    std::vector<LastWrite> last_writes_;
    std::vector<std::uint32_t> references_;
    std::size_t kept_ = 0;
    std::uint32_t now_ = 0;
    std::uint32_t all_unknown_since_ = 0;
    std::uint32_t globals_unknown_since_ = 0;
};

} // namespace

void simplify(Program& program) { Simplifier(program).run(); }

} // namespace tenon::jit
