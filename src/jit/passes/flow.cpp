#include "jit/passes/flow.hpp"

namespace tenon::jit {

std::vector<BasicBlock> find_basic_blocks(const Program& program) {
    const std::vector<Op>& ops = program.ops;
    std::vector<BasicBlock> basic_blocks;
    std::vector<std::uint32_t> block_of_label(program.label_count);
    bool has_ended = true;
    for (std::uint32_t i = 0; i < ops.size(); ++i) {
        if (has_ended || ops[i].code == TN_OP_LABEL) basic_blocks.push_back({i});
        if (ops[i].code == TN_OP_LABEL)
            block_of_label[ops[i].target] = static_cast<std::uint32_t>(basic_blocks.size() - 1);
        basic_blocks.back().end = i + 1;
        has_ended = ops[i].code == TN_OP_BRANCH || !program.falls_through(ops[i]);
    }
    for (std::uint32_t i = 0; i < basic_blocks.size(); ++i) {
        const Op& last = ops[basic_blocks[i].end - 1];
        if (program.falls_through(last) && i + 1 < basic_blocks.size())
            basic_blocks[i].next = i + 1;
        if (Program::jumps_to_label(last)) basic_blocks[i].target = block_of_label[last.target];
    }
    return basic_blocks;
}

// Propagates liveness backwards for one 64-bit word of the variable sets at a time. A basic block's
// word can grow at most 64 times, so however the jumps are laid out, the work is bounded by the
// total number of live variables over all basic blocks.
Liveness::Liveness(const Program& program, std::span<const BasicBlock> basic_blocks)
    : program_(program) {
    VariableSet none;
    none.words.resize((program.slot_count + 63) / 64);
    at_start.assign(basic_blocks.size(), none);
    std::vector<VariableSet> written(basic_blocks.size(), none);
    std::vector<std::vector<std::uint32_t>> predecessors(basic_blocks.size());
    for (std::uint32_t index = 0; index < basic_blocks.size(); ++index) {
        basic_blocks[index].each_successor(
            [&](std::uint32_t to) { predecessors[to].push_back(index); });
        for (std::uint32_t i = basic_blocks[index].end; i-- > basic_blocks[index].begin;) {
            step_back(program.ops[i], at_start[index]);
            program.each_output(program.ops[i], [&](Slot slot) { written[index].add(slot); });
        }
    }

    Worklist work(basic_blocks.size());
    for (std::size_t word = 0; word < none.words.size(); ++word) {
        for (std::size_t index = basic_blocks.size(); index-- > 0;)
            if (at_start[index].words[word] != 0) work.add(index);
        while (!work.empty()) {
            const std::size_t index = work.take();
            for (const std::uint32_t earlier : predecessors[index]) {
                std::uint64_t& live = at_start[earlier].words[word];
                const std::uint64_t more =
                    at_start[index].words[word] & ~written[earlier].words[word] & ~live;
                live |= more;
                if (more != 0) work.add(earlier);
            }
        }
    }
}

void Liveness::at_end(const BasicBlock& basic_block, VariableSet& live) const {
    live.words.assign(at_start.front().words.size(), 0);
    basic_block.each_successor([&](std::uint32_t next) { live.add_all(at_start[next]); });
}

void Liveness::step_back(const Op& op, VariableSet& live) const noexcept {
    program_.each_output(op, [&](Slot slot) { live.remove(slot); });
    program_.each_input(op, [&](Slot slot) { live.add(slot); });
    if (const GlobalSet* const observed = program_.observed_by(op)) live.add_all(*observed);
}

} // namespace tenon::jit
