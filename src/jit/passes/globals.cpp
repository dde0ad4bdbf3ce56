// Where globals pass between their variables and the environment.
#include "jit/passes/flow.hpp"
#include "jit/passes/passes.hpp"

namespace tenon::jit {
namespace {

Op fetch_of(const Program& program, Slot global, const Op& beside) {
    return {.code = op_fetch,
            .is_wide = program.environment->globals[global].is_wide(),
            .is_cold = beside.is_cold,
            .out = global};
}

Op flush_of(const Program& program, Slot global, const Op& beside) {
    Op flush = fetch_of(program, global, beside);
    flush.code = op_flush;
    flush.out = no_slot;
    flush.in = {Input::of(global)};
    return flush;
}

struct Cached {
    GlobalSet held;  // The variable has the global's value.
    GlobalSet dirty; // It does, and the environment may not.
};

// A run is entered holding whatever one of the ways to it holds, and the other ways fetch that.
// So a loop's globals are fetched before it, and a slow path that calls out fetches them again.
// Fetches that nothing needs are dead code.
class Placer {
public:
    explicit Placer(Program& program)
        : program_(program), residents_(program.environment->residents), runs_(find_runs(program)),
          at_start_(runs_.size()) {}

    void run() {
        const Cached entry{residents_, residents_};
        at_start_.front() = entry;
        Worklist work(runs_.size());
        for (std::size_t index = 0; index < runs_.size(); ++index) work.add(index);
        while (!work.empty()) {
            const std::size_t index = work.take();
            cached_ = at_start_[index];
            for (std::uint32_t i = runs_[index].begin; i < runs_[index].end; ++i)
                pass(program_.ops[i]);
            runs_[index].each_successor([&](std::uint32_t next) {
                const bool holds_more = at_start_[next].held.add_all(cached_.held);
                if (at_start_[next].dirty.add_all(cached_.dirty) || holds_more) work.add(next);
            });
        }

        is_writing_ = true;
        placed_.reserve(2 * program_.ops.size());
        cached_ = entry;
        hold(at_start_.front().held, Op());
        for (std::size_t index = 0; index < runs_.size(); ++index) write(index);
        program_.ops = std::move(placed_);
        program_.observed_at_exit = residents_;
    }

private:
    void write(std::size_t index) {
        const Run& run = runs_[index];
        const Op& last = program_.ops[run.end - 1];
        cached_ = at_start_[index];
        for (std::uint32_t i = run.begin; i < run.end; ++i) {
            if (i + 1 == run.end && run.target != Run::none) hold(at_start_[run.target].held, last);
            pass(program_.ops[i]);
        }
        if (run.next != Run::none) hold(at_start_[run.next].held, last);
    }

    void pass(const Op& op) {
        program_.each_input(op, [&](Slot slot) { hold(slot, op); });
        if (Program::leaves(op)) {
            flush_all_but(residents_, op);
            hold(residents_, op);
        } else if (op.code == op_call) {
            Call& call = program_.calls[op.target];
            if (call.reads_globals()) flush_all_but({}, op);
            call.observed = call.may_raise() ? cached_.dirty : GlobalSet();
            if (call.writes_globals()) cached_ = {};
        }
        if (is_writing_) placed_.push_back(op);
        program_.each_output(op, [&](Slot slot) {
            if (!is_global(slot)) return;
            cached_.held.add(slot);
            cached_.dirty.add(slot);
        });
    }

    void hold(Slot slot, const Op& op) {
        if (!is_global(slot) || cached_.held.has(slot)) return;
        cached_.held.add(slot);
        if (is_writing_) placed_.push_back(fetch_of(program_, slot, op));
    }

    void hold(const GlobalSet& globals, const Op& op) {
        globals.each_not_in(cached_.held, [&](Slot slot) { hold(slot, op); });
    }

    void flush_all_but(const GlobalSet& kept, const Op& op) {
        cached_.dirty.each_not_in(kept, [&](Slot slot) {
            cached_.dirty.remove(slot);
            if (is_writing_) placed_.push_back(flush_of(program_, slot, op));
        });
    }

    Program& program_;
    const GlobalSet residents_;
    const std::vector<Run> runs_;
    std::vector<Cached> at_start_;
    Cached cached_;
    bool is_writing_ = false;
    std::vector<Op> placed_;
};

} // namespace

void place_globals(Program& program) { Placer(program).run(); }

void place_globals_naively(Program& program) {
    std::vector<Op> placed;
    for (const Op& op : program.ops) {
        program.each_input(op, [&](Slot slot) {
            if (is_global(slot)) placed.push_back(fetch_of(program, slot, op));
        });
        placed.push_back(op);
        program.each_output(op, [&](Slot slot) {
            if (is_global(slot)) placed.push_back(flush_of(program, slot, op));
        });
    }
    program.ops = std::move(placed);
}

} // namespace tenon::jit
