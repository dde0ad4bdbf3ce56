// One walk forwards. What it knows lasts until a label that something goes to.
#include <optional>

#include "jit/ir/evaluate.hpp"
#include "jit/ir/opcodes.hpp"
#include "jit/passes/passes.hpp"

namespace tenon::jit {
namespace {

std::optional<bool> decide(const Op& op) {
    const auto& [a, b, if_true, if_false] = op.in;
    if (a == b || (a.is_constant() && b.is_constant())) return holds(op, a.bits, b.bits);
    return std::nullopt;
}

// For a variable `a` and a constant `b`.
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

// What a computation gives, if that needs no computing.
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

class Simplifier {
public:
    explicit Simplifier(Program& program)
        : program_(program), facts_(program.slot_count), references_(program.label_count) {
        for (const Op& op : program.ops)
            if (Program::names_target(op)) ++references_[op.target];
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
                if (Program::names_target(op)) --references_[op.target];
                continue;
            }
            is_reached = program_.falls_through(op);
            ops[kept_++] = op;
        }
        ops.resize(kept_);
    }

private:
    // The last write of a variable.
    struct Fact {
        std::uint32_t time = 0;
        std::optional<Input> copy_of;
    };

    bool reach_label(const Op& label, bool is_reached) {
        if (const Op* const last = kept_ > 0 ? &program_.ops[kept_ - 1] : nullptr;
            last && Program::names_target(*last) && last->target == label.target) {
            --kept_;
            --references_[label.target];
            is_reached = true;
        }
        if (references_[label.target] > 0) all_unknown_since_ = now_;
        return is_reached;
    }

    void resolve(Input& input) const {
        const auto& [time, copy_of] = facts_[input.slot];
        if (!copy_of || time < all_unknown_since_ || facts_[copy_of->slot].time > time) return;
        if (time < globals_unknown_since_ && (is_global(input.slot) || is_global(copy_of->slot)))
            return;
        input = *copy_of;
    }

    // False if it does nothing.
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
        program_.each_output(op, [&](Slot slot) { facts_[slot] = {now_, result}; });
        return true;
    }

    Program& program_;
    std::vector<Fact> facts_;
    std::vector<std::uint32_t> references_;
    std::size_t kept_ = 0;
    std::uint32_t now_ = 0;
    std::uint32_t all_unknown_since_ = 0;
    std::uint32_t globals_unknown_since_ = 0;
};

} // namespace

void simplify(Program& program) { Simplifier(program).run(); }

} // namespace tenon::jit
