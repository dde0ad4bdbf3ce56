#include "jit/passes/flow.hpp"

namespace tenon::jit {

std::vector<Run> find_runs(const Program& program) {
    const std::vector<Op>& ops = program.ops;
    std::vector<Run> runs;
    std::vector<std::uint32_t> run_of_label(program.label_count);
    bool has_ended = true;
    for (std::uint32_t i = 0; i < ops.size(); ++i) {
        if (has_ended || ops[i].code == TN_OP_LABEL) runs.push_back({i});
        if (ops[i].code == TN_OP_LABEL)
            run_of_label[ops[i].target] = static_cast<std::uint32_t>(runs.size() - 1);
        runs.back().end = i + 1;
        has_ended = ops[i].code == TN_OP_BRANCH || !program.falls_through(ops[i]);
    }
    for (std::uint32_t i = 0; i < runs.size(); ++i) {
        const Op& last = ops[runs[i].end - 1];
        if (program.falls_through(last) && i + 1 < runs.size()) runs[i].next = i + 1;
        if (Program::names_target(last)) runs[i].target = run_of_label[last.target];
    }
    return runs;
}

// Each word of variables is spread backwards by itself. A run's word can grow only 64 times, so no
// layout of jumps takes longer than there are variables live in runs.
Liveness::Liveness(const Program& program, std::span<const Run> runs) : program_(program) {
    VariableSet none;
    none.words.resize((program.slot_count + 63) / 64);
    at_start.assign(runs.size(), none);
    std::vector<VariableSet> written(runs.size(), none);
    std::vector<std::vector<std::uint32_t>> predecessors(runs.size());
    for (std::uint32_t index = 0; index < runs.size(); ++index) {
        runs[index].each_successor([&](std::uint32_t to) { predecessors[to].push_back(index); });
        for (std::uint32_t i = runs[index].end; i-- > runs[index].begin;) {
            step_back(program.ops[i], at_start[index]);
            program.each_output(program.ops[i], [&](Slot slot) { written[index].add(slot); });
        }
    }

    Worklist work(runs.size());
    for (std::size_t word = 0; word < none.words.size(); ++word) {
        for (std::size_t index = runs.size(); index-- > 0;)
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

void Liveness::at_end(const Run& run, VariableSet& live) const {
    live.words.assign(at_start.front().words.size(), 0);
    run.each_successor([&](std::uint32_t next) { live.add_all(at_start[next]); });
}

void Liveness::step_back(const Op& op, VariableSet& live) const noexcept {
    program_.each_output(op, [&](Slot slot) { live.remove(slot); });
    program_.each_input(op, [&](Slot slot) { live.add(slot); });
    if (const GlobalSet* const observed = program_.observed_by(op)) live.add_all(*observed);
}

} // namespace tenon::jit
