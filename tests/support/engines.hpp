// A fixture that runs its tests on each engine, with and without the optimiser.
#pragma once

#include <tenon/jit.hpp>

#include "support/journal.hpp"

namespace test {

namespace jit = tenon::jit;

struct Engine {
    tenon::jit::CodeCacheOptions options(std::size_t env_size = 0) const {
        return {.env_size = env_size, .interpreted = interpreted, .optimised = optimised};
    }
    friend std::ostream& operator<<(std::ostream& out, const Engine& engine) {
        return out << engine.name;
    }

    const char* name;
    bool interpreted;
    bool optimised;
};

// The first is the reference.
inline constexpr Engine engines[] = {{"Interpreter", true, false},
                                     {"OptimisedInterpreter", true, true},
                                     {"Native", false, false},
                                     {"OptimisedNative", false, true}};

struct OnEachEngine : WithJournal, testing::WithParamInterface<Engine> {};

#define ON_EACH_ENGINE(Suite) \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(engines), testing::PrintToStringParamName())

// The value of a run, which must end by an exit.
inline std::uint64_t value_of(const tn_exit& exit) {
    EXPECT_EQ(exit.reason, TN_EXIT_DONE);
    return exit.value;
}

// For operands that are known only as the test runs.
inline void emit_op(const jit::Ir& ir, int op, const std::vector<tn_operand>& operands) {
    ok(tn_ir_emit, ir.handle(), static_cast<tn_op>(op), operands.data(), operands.size());
}

inline tn_operand temp_of(const jit::Ir& ir, tn_scalar type) {
    tn_operand made{};
    ok(tn_ir_temp, ir.handle(), type, &made);
    return made;
}

template <class Function>
void declare_helper(const tenon::Runtime& runtime, const std::string& name,
                    const std::string& signature, Function function) {
    const tn_helper_desc desc{sizeof desc, name.c_str(), signature.c_str(),
                              reinterpret_cast<tn_fn>(+function), nullptr};
    ok(tn_runtime_add_helper, runtime.handle(), nullptr, &desc);
}

} // namespace test
