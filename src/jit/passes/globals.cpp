#include "jit/passes/globals.hpp"

#include "jit/passes/flow.hpp"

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

struct GlobalStates {
    GlobalSet loaded; // The variables of these globals hold their current values.
    GlobalSet dirty;  // These globals are loaded, and their fields may be out of date.
};

// A fetch loads a global from its field in the environment, and a flush stores it there. A helper
// may change those fields, so a path that calls a helper must fetch the globals again.
//
// Places fetches and flushes by forward data-flow analysis. A global counts as loaded at the start
// of a basic block if any predecessor has loaded it, and the other predecessors then fetch it. As a
// result a loop's globals are fetched before the loop, and a slow path that calls a helper fetches
// them again. Dead code removal later deletes the fetches that nothing needs.
class Placer {
public:
    explicit Placer(Program& program)
        : program_(program), residents_(program.environment->residents),
          basic_blocks_(find_basic_blocks(program)), at_start_(basic_blocks_.size()) {}

    void run() {
        const GlobalStates entry{residents_, residents_};
        at_start_.front() = entry;
        Worklist work(basic_blocks_.size());
        for (std::size_t index = 0; index < basic_blocks_.size(); ++index) work.add(index);
        while (!work.empty()) {
            const std::size_t index = work.take();
            current_ = at_start_[index];
            for (std::uint32_t i = basic_blocks_[index].begin; i < basic_blocks_[index].end; ++i)
                step(program_.ops[i]);
            basic_blocks_[index].each_successor([&](std::uint32_t next) {
                const bool loads_more = at_start_[next].loaded.add_all(current_.loaded);
                if (at_start_[next].dirty.add_all(current_.dirty) || loads_more) work.add(next);
            });
        }

        is_emitting_ = true;
        placed_.reserve(2 * program_.ops.size());
        current_ = entry;
        ensure_loaded(at_start_.front().loaded, Op());
        for (std::size_t index = 0; index < basic_blocks_.size(); ++index) emit_basic_block(index);
        program_.ops = std::move(placed_);
        program_.observed_at_exit = residents_;
    }

private:
    void emit_basic_block(std::size_t index) {
        const BasicBlock& basic_block = basic_blocks_[index];
        const Op& last = program_.ops[basic_block.end - 1];
        current_ = at_start_[index];
        for (std::uint32_t i = basic_block.begin; i < basic_block.end; ++i) {
            if (i + 1 == basic_block.end && basic_block.target != BasicBlock::none)
                ensure_loaded(at_start_[basic_block.target].loaded, last);
            step(program_.ops[i]);
        }
        if (basic_block.next != BasicBlock::none)
            ensure_loaded(at_start_[basic_block.next].loaded, last);
    }

    // Updates `current_` for the effect of `op`. Once `is_emitting_` is set, also appends `op`,
    // with the fetches and flushes that it needs, to `placed_`.
    void step(const Op& op) {
        program_.each_input(op, [&](Slot slot) { ensure_loaded(slot, op); });
        if (Program::leaves_block(op)) {
            flush_all_but(residents_, op);
            ensure_loaded(residents_, op);
        } else if (op.code == op_call) {
            Call& call = program_.calls[op.target];
            if (call.reads_globals()) flush_all_but({}, op);
            call.observed = call.may_raise() ? current_.dirty : GlobalSet();
            if (call.writes_globals()) current_ = {};
        }
        if (is_emitting_) placed_.push_back(op);
        program_.each_output(op, [&](Slot slot) {
            if (!is_global(slot)) return;
            current_.loaded.add(slot);
            current_.dirty.add(slot);
        });
    }

    void ensure_loaded(Slot slot, const Op& op) {
        if (!is_global(slot) || current_.loaded.has(slot)) return;
        current_.loaded.add(slot);
        if (is_emitting_) placed_.push_back(fetch_of(program_, slot, op));
    }

    void ensure_loaded(const GlobalSet& globals, const Op& op) {
        globals.each_not_in(current_.loaded, [&](Slot slot) { ensure_loaded(slot, op); });
    }

    void flush_all_but(const GlobalSet& kept, const Op& op) {
        current_.dirty.each_not_in(kept, [&](Slot slot) {
            current_.dirty.remove(slot);
            if (is_emitting_) placed_.push_back(flush_of(program_, slot, op));
        });
    }

    Program& program_;
    const GlobalSet residents_;
    const std::vector<BasicBlock> basic_blocks_;
    std::vector<GlobalStates> at_start_;
    GlobalStates current_;
    bool is_emitting_ = false;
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
