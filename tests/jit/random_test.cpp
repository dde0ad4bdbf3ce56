// Tests that all engines give the same results for random programs.
#include <numeric>
#include <stdexcept>

#include "support/engines.hpp"
#include "support/property.hpp"

namespace test {
namespace {

__extension__ using Pair = __int128;

struct Machine {
    bool operator==(const Machine&) const = default;

    std::array<std::uint64_t, 14> wide;
    std::array<std::uint32_t, 6> narrow;
    std::int64_t fuel;   // Each backward jump and chain uses up one unit, so every program ends.
    std::uint64_t trace; // Accumulates a hash of the helper calls that have side effects.
    std::array<std::uint8_t, 96> memory;
};

std::uint64_t stir(std::uint64_t sum, std::uint64_t more) {
    return (sum ^ more ^ sum >> 29) * 0x9e3779b97f4a7c15;
}

std::uint64_t sum_of_globals(const Machine& machine) {
    std::uint64_t sum = 0;
    for (const std::uint64_t each : machine.wide) sum = stir(sum, each);
    for (const std::uint32_t each : machine.narrow) sum = stir(sum, each);
    return sum;
}

std::uint64_t leave_trace(Machine& machine, std::uint64_t seen) {
    machine.trace = stir(machine.trace, seen) + 1;
    if (machine.trace >> 58 == 0) throw std::runtime_error(std::to_string(machine.trace));
    return machine.trace;
}

// The following helpers each have a different combination of flags.
std::uint64_t writing(Machine& machine, std::uint64_t a, std::int32_t b) {
    machine.wide[a % 14] = sum_of_globals(machine);
    machine.narrow[a % 6] += static_cast<std::uint32_t>(b);
    return leave_trace(machine, a);
}
std::uint32_t reading(Machine& machine, std::uint32_t a) {
    return static_cast<std::uint32_t>(leave_trace(machine, stir(sum_of_globals(machine), a)));
}
std::uint64_t blind(Machine& machine, std::uint64_t a, std::uint64_t b, std::uint64_t c,
                    std::uint32_t d, std::uint64_t e, std::uint64_t f) {
    return leave_trace(machine, stir(stir(stir(a, b), stir(c, d)), stir(e, f)));
}
std::uint64_t observing(const Machine& machine) { return sum_of_globals(machine); }
Pair pure(Pair a, std::int32_t b, Pair c) { return (a >> 3) ^ b ^ (c >> 65); }
void trapping(Machine& machine) {
    throw std::runtime_error(std::to_string(leave_trace(machine, 1)));
}

// A gene holds the random numbers from which one operation is generated.
using Gene = std::array<std::uint16_t, 8>;

struct Genome {
    std::size_t temps;
    std::size_t hot_globals;
    std::size_t control_rarity; // About one in this many operations is a call, a jump or a label.
    std::array<std::vector<Gene>, 3> blocks;
};

class ProgramGenerator {
public:
    ProgramGenerator(const tenon::Runtime& runtime, const Engine& engine, const Genome& genome)
        : cache(runtime, engine.options(sizeof(Machine))), genome_(genome) {
        const auto use = [&](std::size_t i) {
            return i < genome.hot_globals ? jit::Use::Hot : jit::Use::Plain;
        };
        for (std::size_t i = 0; i < 6; ++i)
            narrow_.push_back(cache.add_global<jit::I32>(
                "n" + std::to_string(i), offsetof(Machine, narrow) + 4 * i, use(3 * i)));
        for (std::size_t i = 0; i < 14; ++i)
            wide_.push_back(cache.add_global<jit::I64>("w" + std::to_string(i), 8 * i, use(i)));
        fuel_ = cache.add_global<jit::I64>("fuel", offsetof(Machine, fuel));
        ir_ = std::make_unique<jit::Ir>(cache);
        for (std::size_t key = 0; key < genome.blocks.size(); ++key) {
            grow_block(genome.blocks[key]);
            cache.compile(key, *ir_);
        }
    }

    jit::CodeCache cache;

private:
    void grow_block(const std::vector<Gene>& genes) {
        const jit::Ir& ir = *ir_;
        ir.clear();
        wide_.resize(14);
        narrow_.resize(6);
        for (std::size_t i = 0; i < genome_.temps; ++i) {
            if (i % 3 == 2)
                narrow_.push_back(ir.temp<jit::I32>());
            else
                ir.add(wide_.emplace_back(ir.temp<jit::I64>()), wide_[i % 14], i);
        }
        pairs_ = {ir.temp<jit::I128>(), ir.temp<jit::I128>()};
        labels_ = {ir.label(), ir.cold_label(), ir.label(),
                   ir.label(), ir.cold_label(), ir.label()};
        placed_ = 0;
        for (const Gene& each : genes) {
            gene_ = each;
            taken_ = 0;
            take(genome_.control_rarity) == 0 ? grow_control() : grow_computation();
        }
        while (placed_ < labels_.size()) ir.place(labels_[placed_++]);

        // Read the temporaries, so that they all stay live to the end of the block.
        for (std::size_t i = 14; i < wide_.size(); ++i)
            ir.add(wide_[i % 14], wide_[i % 14], wide_[i]);
        for (std::size_t i = 6; i < narrow_.size(); ++i) ir.sub(narrow_[0], narrow_[i], narrow_[0]);
        ir.store(pairs_[0], {jit::Ir::env(), offsetof(Machine, memory)});
        grow_chain(genes.size());
    }

    std::size_t take(std::size_t choices) { return gene_.at(taken_++) % choices; }

    template <class V> V variable() {
        if constexpr (std::is_same_v<V, jit::I32>)
            return narrow_[take(narrow_.size())];
        else
            return wide_[take(wide_.size())];
    }

    // Returns a random constant or variable. The first three variables are favoured, so that
    // operations often share operands.
    template <class V> jit::Operand<V> operand() {
        constexpr std::int64_t edges[] = {
            0,  1,  -1,        2,         31,         32,        63,        64,
            -7, 99, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MIN, INT64_MAX, 0x123456789a};
        const std::size_t kind = gene_.at(taken_) >> 12;
        if (kind < 4) {
            using Number =
                std::conditional_t<std::is_same_v<V, jit::I32>, std::int32_t, std::int64_t>;
            return static_cast<Number>(edges[take(std::size(edges))]);
        }
        if (kind < 8) gene_.at(taken_) %= 3;
        return variable<V>();
    }

    template <class V> V destination() {
        if (gene_.at(taken_) >> 14 == 0) gene_.at(taken_) %= 3;
        return variable<V>();
    }

    void grow_computation() {
        gene_[0] >> 15 ? grow_computation<jit::I32, jit::I64>()
                       : grow_computation<jit::I64, jit::I32>();
    }

    template <class V, class Other> void grow_computation() {
        const jit::Ir& ir = *ir_;
        const int op = static_cast<int>(take(TN_OP_STORE + 6));
        const V d = destination<V>();
        const auto a = operand<V>();
        const auto b = operand<V>();
        const auto other = operand<Other>();
        const auto condition = static_cast<tn_condition>(gene_[7] % 10);
        if (op >= TN_OP_ADD && op <= TN_OP_ROTR) return ir.binary(static_cast<tn_op>(op), d, a, b);
        if (op >= TN_OP_NEG && op <= TN_OP_EXTEND_U32) {
            const bool mixes = op >= TN_OP_EXTEND_I8 && take(2);
            return emit_op(ir, op, {d.handle(), mixes ? other.handle() : a.handle()});
        }
        if (op >= TN_OP_LOAD_I8 && op <= TN_OP_STORE)
            return grow_access(op, op >= TN_OP_STORE_8 ? a.handle() : d.handle());
        switch (op) {
        case TN_OP_COMPARE: return ir.compare(variable<Other>(), condition, a, b);
        case TN_OP_SELECT: return ir.select(d, condition, other, operand<Other>(), a, b);
        case TN_OP_STORE + 1: return ir.select(d, condition, a, b, d, operand<V>());
        case TN_OP_STORE + 2: return grow_access(TN_OP_LOAD, pairs_[gene_[2] % 2].handle());
        case TN_OP_PAIR:
            taken_ = 3;
            return ir.pair(pairs_[gene_[2] % 2], operand<jit::I64>(), wide_[1]);
        case TN_OP_LOW: return ir.low(variable<jit::I64>(), pairs_[gene_[2] % 2]);
        case TN_OP_HIGH: return ir.high(variable<jit::I64>(), pairs_[gene_[2] % 2]);
        case TN_OP_BITCAST: return ir.select(pairs_[0], condition, a, b, pairs_[1], -5);
        default: return ir.move(d, a);
        }
    }

    void grow_access(int op, tn_operand value) {
        const jit::Ir& ir = *ir_;
        jit::Address at{jit::Ir::env(),
                        static_cast<std::int32_t>(offsetof(Machine, memory) + take(16))};
        const auto masked = [&] {
            const auto index = ir.temp<jit::I64>();
            ir.bit_and(index, wide_[gene_[5] % wide_.size()], 31);
            return index;
        };
        if (gene_[7] & 1) at.index = gene_[7] & 2 ? jit::Operand<jit::I64>(masked()) : 9;
        if (gene_[7] & 4) {
            const auto base = ir.temp<jit::Ptr>();
            ir.advance(base, at.base, masked());
            at.base = base;
        }
        emit_op(ir, op,
                {value, at.base.handle(), at.index.handle(),
                 jit::Operand<jit::I32>(at.offset).handle()});
    }

    void grow_control() {
        const jit::Ir& ir = *ir_;
        const auto env = jit::Ir::env();
        const std::size_t kind = take(40);
        if (kind < 10 && placed_ < labels_.size()) return ir.place(labels_[placed_++]);
        if (kind < 24) return kind % 2 ? grow_branch<jit::I32>() : grow_branch<jit::I64>();
        const auto d = destination<jit::I64>();
        const auto a = operand<jit::I64>();
        const auto n = operand<jit::I32>();
        if (kind < 27) return ir.call<&writing>(d, env, a, n);
        if (kind < 30) return ir.call<&reading>(destination<jit::I32>(), env, n);
        if (kind < 34) {
            const auto b = operand<jit::I64>();
            const auto c = operand<jit::I64>();
            return ir.call<&blind>(d, env, a, b, c, n, operand<jit::I64>(), wide_.back());
        }
        if (kind < 36) return ir.call<&observing>(d, env);
        if (kind < 39) return ir.call<&pure>(pairs_[take(2)], pairs_[1], n, pairs_[0]);
        const jit::Label past = ir.label();
        ir.branch(TN_GT, n, 5, past);
        take(4) == 0 ? ir.call<&trapping>(env) : grow_chain(take(100));
        ir.place(past);
    }

    template <class V> void grow_branch() {
        const jit::Ir& ir = *ir_;
        const std::size_t target = take(labels_.size());
        const jit::Label past = ir.label();
        if (target < placed_) spend_fuel(past);
        const auto a = operand<V>();
        const auto b = operand<V>();
        const std::size_t condition = take(11);
        condition == 10 ? ir.jump(labels_[target])
                        : ir.branch(static_cast<tn_condition>(condition), a, b, labels_[target]);
        ir.place(past);
    }

    void spend_fuel(jit::Label if_empty) {
        ir_->sub(fuel_, fuel_, 1);
        ir_->branch(TN_LT, fuel_, 0, if_empty);
    }

    // Ends the block with a chain. The key is sometimes 3, for which the cache has no block.
    void grow_chain(std::size_t choice) {
        const jit::Ir& ir = *ir_;
        const jit::Label empty = ir.label();
        const auto key = ir.temp<jit::I64>();
        spend_fuel(empty);
        ir.rem_u(key, wide_[choice % 14], choice % 7 == 0 ? 4 : 3);
        choice % 2 ? ir.chain(key) : ir.chain(choice % 3);
        ir.place(empty);
        ir.exit(wide_[choice % wide_.size()]);
    }

    const Genome& genome_;
    std::unique_ptr<jit::Ir> ir_;
    std::vector<jit::I64> wide_; // Holds the globals, followed by the temporaries.
    std::vector<jit::I32> narrow_;
    std::array<jit::I128, 2> pairs_;
    jit::I64 fuel_;
    std::vector<jit::Label> labels_;
    std::size_t placed_ = 0;
    Gene gene_{};
    std::size_t taken_ = 0;
};

struct RandomPrograms : testing::Test {
    RandomPrograms() {
        runtime.add_helper(tenon::helper<&writing>("writing"));
        runtime.add_helper(tenon::helper<&reading>("reading").no_write_globals());
        runtime.add_helper(tenon::helper<&blind>("blind").no_read_globals());
        runtime.add_helper(tenon::helper<&observing>("observing").no_side_effects());
        runtime.add_helper(tenon::helper<&pure>("pure").no_read_globals().no_side_effects());
        runtime.add_helper(tenon::helper<&trapping>("trapping").no_read_globals().no_return());
    }

    // RapidCheck draws and shrinks one seed for each gene, since drawing every number would be
    // slow.
    static Genome draw(std::size_t least_temps, std::size_t most_temps) {
        const auto between = [](std::size_t least, std::size_t most) {
            return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
        };
        Genome genome{between(least_temps, most_temps), between(0, 11), between(2, 12), {}};
        for (std::vector<Gene>& genes : genome.blocks)
            for (const std::uint32_t seed : *rc::gen::container<std::vector<std::uint32_t>>(
                     rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()))) {
                std::uint64_t bits = seed;
                for (std::uint16_t& each : genes.emplace_back())
                    each = static_cast<std::uint16_t>((bits = stir(stir(bits, 1), 2)) >> 48);
            }
        return genome;
    }

    // Runs the program twice, so that the second run follows the links that the first run made.
    // Returns the final state, and text that says how each run ended.
    std::pair<Machine, std::string> outcome_on(const Engine& engine, const Genome& genome) const {
        Machine machine{};
        for (std::size_t i = 0; i < 14; ++i) machine.wide[i] = i % 4 ? stir(i, genome.temps) : i;
        for (std::size_t i = 0; i < 6; ++i)
            machine.narrow[i] = static_cast<std::uint32_t>(stir(i, 0));
        std::iota(machine.memory.begin(), machine.memory.end(), 100);
        const ProgramGenerator grown(runtime, engine, genome);
        std::string ending;
        for (std::uint64_t key = 0; key < 2; ++key) try {
                machine.fuel = 20;
                const auto [reason, value] = grown.cache.run(key, &machine);
                ending += std::to_string(reason) + ": " + std::to_string(value) + "; ";
            } catch (const tenon::Error& error) {
                ending += error.what();
            }
        return {machine, ending};
    }

    bool engines_agree(int cases, std::size_t least_temps, std::size_t most_temps) const {
        return check_property(cases, [&] {
            const Genome genome = draw(least_temps, most_temps);
            const auto [machine, ending] = outcome_on(engines[0], genome);
            for (const Engine& engine : std::span(engines).subspan(1)) {
                RC_LOG() << engine << '\n';
                const auto [other_machine, other_ending] = outcome_on(engine, genome);
                RC_ASSERT(other_ending == ending);
                RC_ASSERT(other_machine == machine);
            }
        });
    }

    tenon::Runtime runtime;
};

TEST_F(RandomPrograms, GiveTheSameOnEveryEngine) { EXPECT_TRUE(engines_agree(400, 0, 6)); }

TEST_F(RandomPrograms, DoSoUnderRegisterPressure) { EXPECT_TRUE(engines_agree(400, 12, 70)); }

} // namespace
} // namespace test
