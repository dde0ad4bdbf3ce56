#include "jit/passes/passes.hpp"

#include "base/failure.hpp"
#include "jit/passes/flow.hpp"
#include "jit/passes/globals.hpp"
#include "jit/passes/simplify.hpp"

namespace tenon::jit {
namespace {

void keep_only(Program& program, const std::vector<bool>& is_kept) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < is_kept.size(); ++i)
        if (is_kept[i]) program.ops[count++] = program.ops[i];
    program.ops.resize(count);
}

void remove_unreachable(Program& program) {
    const std::vector<BasicBlock> basic_blocks = find_basic_blocks(program);
    std::vector<bool> is_reached(program.ops.size());
    for (std::vector<std::uint32_t> ahead = {0}; !ahead.empty();) {
        const BasicBlock& basic_block = basic_blocks[ahead.back()];
        ahead.pop_back();
        if (is_reached[basic_block.begin]) continue;
        std::fill(is_reached.begin() + basic_block.begin, is_reached.begin() + basic_block.end,
                  true);
        basic_block.each_successor([&](std::uint32_t next) { ahead.push_back(next); });
    }
    keep_only(program, is_reached);
}

bool is_dead(const Program& program, const Op& op, const VariableSet& live) {
    if (op.code == op_call ? program.calls[op.target].may_raise() : op.out == no_slot) return false;
    bool is_read = false;
    program.each_output(op, [&](Slot slot) { is_read |= live.has(slot); });
    return !is_read;
}

// Removes the operations that have no side effect and whose results are never read. Returns the
// variables that are live at the start of the program.
VariableSet remove_dead(Program& program) {
    const std::vector<BasicBlock> basic_blocks = find_basic_blocks(program);
    Liveness liveness(program, basic_blocks);
    std::vector<bool> is_needed(program.ops.size());
    VariableSet live;
    for (std::size_t index = basic_blocks.size(); index-- > 0;) {
        liveness.at_end(basic_blocks[index], live);
        for (std::uint32_t i = basic_blocks[index].end; i-- > basic_blocks[index].begin;) {
            is_needed[i] = !is_dead(program, program.ops[i], live);
            if (is_needed[i]) liveness.step_back(program.ops[i], live);
        }
        liveness.at_start[index] = live;
    }
    keep_only(program, is_needed);
    return live;
}

template <class IsRead> void zero_temps(Program& program, IsRead is_read) {
    std::vector<Op> moves;
    for (Slot slot = first_temp; slot < program.slot_count; ++slot)
        if (is_read(slot)) moves.push_back({.out = slot});
    program.ops.insert(program.ops.begin(), moves.begin(), moves.end());
}

} // namespace

void prepare(Program& program) {
    if (program.ops.empty()) core::fail(TN_INVALID_ARGUMENT, "the block is empty");
    remove_unreachable(program);
    if (const Op& last = program.ops.back(); program.falls_through(last))
        core::fail(
            TN_INVALID_ARGUMENT,
            "the block could run off its end, after operation {}; end it with an exit, a chain or "
            "a jump",
            last.position);
    if (!program.environment->is_optimised) {
        zero_temps(program, [](Slot) { return true; });
        return place_globals_naively(program);
    }

    simplify(program);
    remove_unreachable(program);

    // place_globals() has not yet inserted the stores of globals to the environment. So that
    // remove_dead() keeps writes to globals, assume that all of them are read by every exit, and by
    // every call that reads globals or may raise an error.
    for (Slot slot = 0; slot < program.environment->globals.size(); ++slot)
        program.observed_at_exit.add(slot);
    for (Call& call : program.calls)
        if (call.reads_globals() || call.may_raise()) call.observed = program.observed_at_exit;
    const VariableSet unwritten = remove_dead(program);
    zero_temps(program, [&](Slot slot) { return unwritten.has(slot); });

    place_globals(program);
    remove_dead(program);
}

} // namespace tenon::jit
