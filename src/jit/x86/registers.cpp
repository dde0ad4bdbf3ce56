// Variables get registers in order of priority: the memory accesses that a register would save,
// divided by the length of the variable's live ranges. Time is counted in half-steps, so that
// operation i reads its inputs at time 2i and writes its outputs at time 2i + 1.
#include "jit/x86/registers.hpp"

#include <tuple>

namespace tenon::jit {
namespace {

struct Range {
    Slot slot;
    std::uint32_t from;
    std::uint32_t to; // The variable is live from time `from` up to, but not including, time `to`.
};

// Returns the live ranges of all variables, sorted by slot.
std::vector<Range> find_ranges(const Program& program, std::span<const BasicBlock> basic_blocks) {
    const Liveness liveness(program, basic_blocks);
    std::vector<Range> ranges;
    ranges.reserve(2 * program.ops.size());
    std::vector<std::uint32_t> until(program.slot_count);
    VariableSet live;
    VariableSet live_at_end;
    live.words.resize(liveness.at_start.front().words.size());
    const auto open = [&](Slot slot, std::uint32_t to) {
        if (!live.has(slot)) until[slot] = to;
        live.add(slot);
    };
    const auto close = [&](Slot slot, std::uint32_t from) {
        ranges.push_back({slot, from, until[slot]});
        live.remove(slot);
    };

    for (std::size_t index = basic_blocks.size(); index-- > 0;) {
        const BasicBlock& basic_block = basic_blocks[index];
        liveness.at_end(basic_block, live_at_end);
        // End the ranges of the variables that are dead after this basic block, which leaves a gap
        // in which their registers are free. Skip that once there are very many ranges: thousands
        // of variables with a gap at each of thousands of exits would gain nothing from the gaps.
        if (ranges.size() < 16 * program.ops.size())
            live.each_not_in(live_at_end, [&](Slot slot) { close(slot, 2 * basic_block.end); });
        live_at_end.each_not_in(live, [&](Slot slot) { open(slot, 2 * basic_block.end); });
        for (std::uint32_t i = basic_block.end; i-- > basic_block.begin;) {
            const Op& op = program.ops[i];
            const auto read = [&](Slot slot) { open(slot, 2 * i + 1); };
            program.each_output(op, [&](Slot slot) {
                open(slot, 2 * i + 2);
                close(slot, 2 * i + 1);
            });
            program.each_input(op, read);
            if (const GlobalSet* const observed = program.observed_by(op)) observed->each(read);
        }
    }
    live.each([&](Slot slot) { close(slot, 0); });
    std::ranges::sort(ranges, {}, &Range::slot);
    return ranges;
}

// Estimates how often each operation runs, from the number of backward jumps that span it.
std::vector<float> find_frequencies(const Program& program,
                                    std::span<const BasicBlock> basic_blocks) {
    std::vector<int> steps(program.ops.size() + 1);
    for (const BasicBlock& basic_block : basic_blocks) {
        if (basic_block.target == BasicBlock::none ||
            basic_blocks[basic_block.target].begin > basic_block.begin ||
            program.ops[basic_block.begin].is_cold)
            continue;
        ++steps[basic_blocks[basic_block.target].begin];
        --steps[basic_block.end];
    }
    std::vector<float> frequencies(program.ops.size());
    int depth = 0;
    for (std::size_t i = 0; i < frequencies.size(); ++i) {
        depth += steps[i];
        frequencies[i] =
            program.ops[i].is_cold ? 1.F / 64 : static_cast<float>(1 << 3 * std::min(depth, 3));
    }
    return frequencies;
}

// Records the times at which one register is occupied, with a bit for each time.
class Timeline {
public:
    explicit Timeline(std::span<std::uint64_t> words) noexcept : words_(words) {}

    bool is_taken(std::uint32_t time) const noexcept { return words_[time / 64] >> time % 64 & 1; }

    bool is_free(std::span<const Range> ranges) const noexcept {
        return each_word(ranges,
                         [](std::uint64_t word, std::uint64_t mask) { return !(word & mask); });
    }

    void take(std::span<const Range> ranges) const noexcept {
        each_word(ranges,
                  [](std::uint64_t& word, std::uint64_t mask) { return (word |= mask) != 0; });
    }

private:
    template <class Visit> bool each_word(std::span<const Range> ranges, Visit visit) const {
        for (const Range& range : ranges)
            for (std::uint32_t time = range.from; time < range.to; time = (time | 63) + 1) {
                const std::uint32_t count = std::min(range.to - time, 64 - time % 64);
                if (!visit(words_[time / 64], UINT64_MAX >> (64 - count) << time % 64))
                    return false;
            }
        return true;
    }

    std::span<std::uint64_t> words_;
};

class Allocator {
public:
    Allocator(const Program& program, std::span<const BasicBlock> basic_blocks, Allocation& result)
        : program_(program), result_(result), ranges_(find_ranges(program, basic_blocks)),
          words_each_(program.ops.size() / 32 + 1), words_(registers::none * words_each_),
          uses_(program.slot_count), calls_before_(program.ops.size() + 1) {
        const std::vector<float> frequencies = find_frequencies(program, basic_blocks);
        for (std::uint32_t i = 0; i < program.ops.size(); ++i) count_uses(i, frequencies[i]);
    }

    void run(const Residents& residents) {
        result_.register_of[env_slot] = registers::rbp;
        for (std::size_t i = 0; i < residents.size(); ++i) {
            result_.register_of[residents[i]] = registers::for_residents[i];
            is_reserved_[registers::for_residents[i]] = true;
        }

        std::vector<Candidate> candidates;
        for (auto first = ranges_.begin(); first != ranges_.end();) {
            const auto last = std::find_if(
                first, ranges_.end(), [&](const Range& each) { return each.slot != first->slot; });
            const std::span<const Range> ranges(first, last);
            if (const registers::Id fixed = result_.register_of[first->slot];
                fixed != registers::none)
                timeline(fixed).take(ranges);
            else
                candidates.push_back(make_candidate(ranges));
            first = last;
        }
        std::ranges::sort(candidates, [](const Candidate& a, const Candidate& b) {
            return std::tuple(a.density, b.ranges.data()) > std::tuple(b.density, a.ranges.data());
        });
        for (const Candidate& each : candidates) place(each);

        for (std::uint32_t i = 0; i < program_.ops.size(); ++i)
            if (program_.ops[i].code == op_call) find_saved_registers(i);
    }

private:
    struct Uses {
        float gain = 0;         // Estimates the memory accesses that a register would save.
        Slot partner = no_slot; // Sharing a register with this variable would save a move.
    };

    struct Candidate {
        std::span<const Range> ranges;
        float density;
        float calls; // Estimates how many calls run while the variable is live.
    };

    Timeline timeline(registers::Id id) {
        return Timeline(std::span(words_).subspan(id * words_each_, words_each_));
    }

    void count_uses(std::uint32_t index, float frequency) {
        const Op& op = program_.ops[index];
        // A fetch or a flush lowers the gain from giving a global a register, because a global that
        // stays in the environment needs neither operation.
        const float gain = op.code == op_fetch || op.code == op_flush ? -frequency : frequency;
        const auto count = [&](Slot slot) { uses_[slot].gain += gain; };
        program_.each_input(op, count);
        program_.each_output(op, count);
        if (op.out != no_slot && op.out != op.in[0].slot && !op.in[0].is_constant()) {
            uses_[op.out].partner = op.in[0].slot;
            uses_[op.in[0].slot].partner = op.out;
        }
        calls_before_[index + 1] = calls_before_[index] + (op.code == op_call ? frequency : 0);
        if (op.code >= TN_OP_MUL_HIGH && op.code <= TN_OP_REM_U) {
            const Range whole{no_slot, 2 * index, 2 * index + 2};
            timeline(registers::rdx).take({&whole, 1});
        }
    }

    Candidate make_candidate(std::span<const Range> ranges) const {
        // The priority is the gain divided by `length`. Starting above zero keeps a variable with
        // very short ranges from getting too high a priority.
        float length = 16;
        float calls = 0;
        for (const Range& each : ranges) {
            length += static_cast<float>(each.to - each.from);
            calls += std::max(0.F, calls_before_[each.to / 2] - calls_before_[(each.from + 1) / 2]);
        }
        return {ranges, uses_[ranges.front().slot].gain / length, calls};
    }

    void place(const Candidate& candidate) {
        const Slot slot = candidate.ranges.front().slot;
        const auto [gain, partner] = uses_[slot];
        const auto take = [&](registers::Id id) {
            if (id == registers::none || id == registers::rbp || is_reserved_[id] ||
                !timeline(id).is_free(candidate.ranges))
                return false;
            timeline(id).take(candidate.ranges);
            result_.register_of[slot] = id;
            return true;
        };
        const auto take_any = [&](const auto& ids) { return std::ranges::any_of(ids, take); };

        if (gain <= 0 && is_global(slot)) return;
        const bool is_placed =
            candidate.calls < 0.5F
                ? take(result_.register_of[partner]) || take_any(registers::caller_saved) ||
                      take_any(registers::callee_saved)
                : take_any(registers::callee_saved) ||
                      (gain > 2 * candidate.calls && take_any(registers::caller_saved));
        if (!is_placed && !is_global(slot)) result_.spill_of[slot] = result_.spill_count++;
    }

    void find_saved_registers(std::uint32_t index) {
        const Op& op = program_.ops[index];
        const auto bit_of = [&](Slot slot) { return 1U << result_.register_of[slot]; };
        unsigned needed = 0;
        unsigned changed = 0;
        for (const registers::Id id : registers::caller_saved) {
            changed |= 1U << id;
            if (timeline(id).is_taken(2 * index + 1)) needed |= 1U << id;
        }
        program_.each_output(op, [&](Slot slot) { needed &= ~bit_of(slot); });
        program_.calls[op.target].observed.each([&](Slot slot) { needed |= bit_of(slot); });
        result_.saved_around[op.target] = static_cast<std::uint16_t>(needed & changed);
    }

    const Program& program_;
    Allocation& result_;
    const std::vector<Range> ranges_;
    const std::size_t words_each_;
    std::vector<std::uint64_t> words_;
    std::vector<Uses> uses_;
    std::vector<float> calls_before_;
    std::array<bool, registers::none> is_reserved_{};
};

} // namespace

Allocation::Allocation(const Program& program, std::span<const BasicBlock> basic_blocks,
                       const Residents& residents)
    : register_of(program.slot_count, registers::none), spill_of(program.slot_count),
      saved_around(program.calls.size()) {
    Allocator(program, basic_blocks, *this).run(residents);
}

} // namespace tenon::jit
