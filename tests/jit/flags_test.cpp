// Tests the work that a helper's flags let generated code skip. Some helpers here deliberately
// break what their flags promise, which makes the skipped work visible.
#include <stdexcept>

#include "support/engines.hpp"

namespace test {
namespace {

struct Guest {
    std::int64_t x[4] = {};
    std::int64_t seen = -1;
    int calls = 0;
};

// Copies the guest's register `index` to `seen`, and then overwrites the register.
int swap_register(Guest& guest, int index) {
    ++guest.calls;
    guest.seen = std::exchange(guest.x[index], 1000);
    return 7;
}

void note_and_throw(Guest& guest, int index) {
    guest.seen = guest.x[index];
    throw std::out_of_range("no such register");
}

int throw_instead(Guest&) { throw 0; }

struct HelperFlags : WithJournal, testing::WithParamInterface<std::tuple<bool, jit::Use>> {
    // Sets x1 to x0 + 10 and calls swap_register() on x1. Returns the sum of x1 before the call and
    // x1 after it.
    std::uint64_t around_call() {
        const auto kept = ir.temp<jit::I64>();
        ir.add(x1, x0, 10);
        ir.move(kept, x1);
        ir.call<&swap_register>(ir.temp<jit::I32>(), jit::Ir::env(), 1);
        ir.add(kept, kept, x1);
        ir.add(x0, x1, x1);
        ir.exit(kept);
        return run();
    }

    std::uint64_t run() {
        cache.compile(0, ir);
        return value_of(cache.run(0, &guest));
    }

    static constexpr auto swapper = tenon::helper<&swap_register>("swap");
    Guest guest{{5, 0}};
    jit::CodeCache cache{runtime,
                         {.env_size = sizeof(Guest), .interpreted = std::get<0>(GetParam())}};
    jit::I64 x0 = cache.add_global<jit::I64>("x0", 0, std::get<1>(GetParam()));
    jit::I64 x1 = cache.add_global<jit::I64>("x1", 8, std::get<1>(GetParam()));
    jit::Ir ir{cache};
};
INSTANTIATE_TEST_SUITE_P(, HelperFlags,
                         testing::Combine(testing::Bool(),
                                          testing::Values(jit::Use::Plain, jit::Use::Hot)),
                         [](const auto& each) {
                             return std::string(std::get<0>(each.param) ? "Interpreted"
                                                                        : "Native") +
                                    (std::get<1>(each.param) == jit::Use::Hot ? "Hot" : "");
                         });

TEST_P(HelperFlags, EmittingAndCompilingCallNothing) {
    runtime.add_helper(swapper);
    ir.call<&swap_register>(ir.temp<jit::I32>(), &guest, 3);
    ir.exit();
    cache.compile(0, ir);
    EXPECT_EQ(guest.calls, 0);
    cache.run(0, &guest);
    EXPECT_EQ(guest.calls, 1);
    EXPECT_EQ(guest.x[3], 1000);
}

TEST_P(HelperFlags, WithNoneGlobalsAreStoredAndReloadedAndTemporariesSurvive) {
    runtime.add_helper(swapper);
    EXPECT_EQ(around_call(), 15 + 1000);
    EXPECT_EQ(guest.seen, 15);
    EXPECT_EQ(guest.x[0], 2000);
}

TEST_P(HelperFlags, NoWriteGlobalsStoresButDoesNotReload) {
    runtime.add_helper(swapper.no_write_globals());
    EXPECT_EQ(around_call(), 15 + 15);
    EXPECT_EQ(guest.seen, 15);
}

TEST_P(HelperFlags, NoReadGlobalsStoresOnlyAfterwards) {
    runtime.add_helper(swapper.no_read_globals());
    EXPECT_EQ(around_call(), 15 + 15);
    EXPECT_EQ(guest.seen, 0);
    EXPECT_EQ(guest.x[1], 15);
    EXPECT_EQ(guest.calls, 1) << "its result is unused, but it has effects";
}

TEST_P(HelperFlags, NoSideEffectsIsLeftOutOnlyIfItsResultIsUnused) {
    runtime.add_helper(swapper.no_side_effects());
    around_call();
    EXPECT_EQ(guest.calls, 0);

    ir.clear();
    const auto result = ir.temp<jit::I32>();
    ir.move(x1, 3);
    ir.call<&swap_register>(result, jit::Ir::env(), 1);
    ir.extend<int>(x0, result);
    ir.exit();
    run();
    EXPECT_EQ(guest.calls, 1);
    EXPECT_EQ(guest.seen, 3) << "it may still read globals";
    EXPECT_EQ(guest.x[0], 7);
}

TEST_P(HelperFlags, RaisingLeavesTheBlockWithGlobalsStored) {
    runtime.add_helper(tenon::helper<&note_and_throw>("plain"));
    runtime.add_helper(tenon::helper<&note_and_throw>("reading").no_write_globals());
    runtime.add_helper(tenon::helper<&note_and_throw>("blind").no_read_globals());
    runtime.add_helper(tenon::helper<&note_and_throw>("trap").no_read_globals().no_return());
    for (const auto& [name, seen] :
         {std::pair("plain", 42), {"reading", 42}, {"blind", 0}, {"trap", 0}}) {
        guest = {{5, 0}};
        ir.clear();
        ir.add(x1, x0, 1);
        ir.mul(x1, x1, 7);
        ir.call(runtime.helper<void(Guest&, int)>(name), jit::Ir::env(), 1);
        ir.move(x0, 99);
        ir.move(x1, 99);
        ir.exit();
        EXPECT_FAILS(TN_FAILED, "no such register", run());
        EXPECT_THAT(guest.x, testing::ElementsAre(5, 42, 0, 0)) << name;
        EXPECT_EQ(guest.seen, seen) << name;
    }
}

TEST_P(HelperFlags, AHelperThatRaisesGivesNoResult) {
    const jit::CodeCache other(runtime,
                               {.env_size = sizeof(Guest), .interpreted = std::get<0>(GetParam())});
    const auto result =
        other.add_global<jit::I32>("calls", offsetof(Guest, calls), std::get<1>(GetParam()));
    runtime.add_helper(tenon::helper<&throw_instead>("throw").no_read_globals());
    const jit::Ir code(other);
    code.move(result, 3);
    code.call<&throw_instead>(result, jit::Ir::env());
    code.exit();
    other.compile(0, code);
    EXPECT_FAILS(TN_FAILED, "not a std::exception", other.run(0, &guest));
    EXPECT_EQ(guest.calls, 3);
}

TEST_P(HelperFlags, NothingAfterNoReturnRunsUntilALabelThatIsUsed) {
    runtime.add_helper(swapper);
    declare_helper(runtime, "liar", "noreturn()", [] {});
    const jit::Label unused = ir.label();
    const jit::Label used = ir.label();
    ir.branch(TN_EQ, x0, 5, used);
    ir.call(runtime.helper("liar"));
    ir.place(unused);
    ir.call<&swap_register>(ir.temp<jit::I32>(), jit::Ir::env(), 2);
    ir.place(used);
    ir.exit(1);
    EXPECT_THAT(ir.dump_compiled(), testing::Not(testing::HasSubstr("swap")));
    EXPECT_EQ(run(), 1);
    guest.x[0] = 6;
    EXPECT_FAILS(TN_FAILED, "the helper liar has returned", run());
    EXPECT_EQ(guest.calls, 0);
}

TEST_P(HelperFlags, NarrowArgumentsAreExtendedByTheirSign) {
    // The helper is declared with 32-bit arguments, but reads all 64 bits of each register.
    declare_helper(runtime, "whole", "void(env, i32, u32, i32, u32)",
                   [](Guest* into, std::int64_t a, std::int64_t b, std::int64_t c, std::int64_t d) {
                       *into = {{a, b, c, d}};
                   });
    guest.x[3] = 0x1234567880000000;
    const auto whole = ir.temp<jit::I64>();
    const auto low = ir.temp<jit::I32>();
    ir.load(whole, {jit::Ir::env(), 24});
    ir.extend<unsigned>(low, whole);
    ir.call(runtime.helper<void(void*, int, unsigned, int, unsigned)>("whole"), jit::Ir::env(), low,
            low, -2, -2);
    ir.exit();
    run();
    EXPECT_THAT(guest.x, testing::ElementsAre(INT32_MIN, 0x80000000, -2, 0xfffffffe));
}

} // namespace
} // namespace test
