#include "jit/passes/flow.hpp"

#include <numeric>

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

Worklist::Worklist(std::size_t count, bool is_backward)
    : pending_(count), is_pending_(count, true) {
    if (is_backward)
        std::iota(pending_.begin(), pending_.end(), 0);
    else
        std::iota(pending_.rbegin(), pending_.rend(), 0);
}

std::uint32_t Worklist::take() noexcept {
    const std::uint32_t run = pending_.back();
    pending_.pop_back();
    is_pending_[run] = false;
    return run;
}

// There is room, since it held them all.
void Worklist::add(std::uint32_t run) noexcept {
    if (!is_pending_[run]) pending_.push_back(run);
    is_pending_[run] = true;
}

Liveness::Liveness(const Program& program, std::span<const Run> runs) : program_(program) {
    VariableSet live;
    live.words.resize((program.slot_count + 63) / 64);
    at_start.assign(runs.size(), live);

    std::vector<std::pair<std::uint32_t, std::uint32_t>> ways; // To, and from.
    for (std::uint32_t i = 0; i < runs.size(); ++i)
        runs[i].each_successor([&](std::uint32_t to) { ways.emplace_back(to, i); });
    std::ranges::sort(ways);

    for (Worklist work(runs.size(), true); !work.empty();) {
        const std::uint32_t index = work.take();
        at_end(runs[index], live);
        for (std::uint32_t i = runs[index].end; i-- > runs[index].begin;)
            step_back(program.ops[i], live);
        if (!at_start[index].add_all(live)) continue;
        for (auto way = std::ranges::lower_bound(ways, std::pair(index, 0U));
             way != ways.end() && way->first == index; ++way)
            work.add(way->second);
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
