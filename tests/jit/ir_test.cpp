// Tests how the builder checks blocks, and how blocks are printed.
#include "support/engines.hpp"

namespace test {
namespace {

struct Blocks : WithJournal {
    jit::CodeCache cache{runtime, {.env_size = 32, .interpreted = true}};
    jit::I64 pc = cache.add_global<jit::I64>("pc", 0);
    jit::I32 flags = cache.add_global<jit::I32>("flags", 8);
    jit::Ir ir{cache};
};

TEST_F(Blocks, AnIllTypedOperationIsRefusedWithItsPositionAndChangesNothing) {
    ir.add(pc, pc, 4);
    const std::string before = ir.dump();
    const tn_operand wide = pc.handle();
    const tn_operand narrow = flags.handle();
    const tn_operand real = ir.temp<jit::F64>().handle();
    const tn_operand label = ir.label().handle();
    const tn_operand zero = tn_ir_constant(TN_SCALAR_I32, 0);
    const struct {
        int op;
        std::vector<tn_operand> operands;
        tn_status code;
        const char* message;
    } mistakes[] = {
        {TN_OP_ADD,
         {wide, wide, narrow},
         TN_WRONG_TYPE,
         "operation 2 (add): operand 3 is i32, not i64"},
        {TN_OP_ADD, {wide, wide}, TN_INVALID_ARGUMENT, "it takes 3 operands, not 2"},
        {TN_OP_NEG, {real, real}, TN_WRONG_TYPE, "operand 1 is f64, not i32 or i64"},
        {TN_OP_MOVE, {zero, narrow}, TN_WRONG_TYPE, "operand 1 is a destination"},
        {TN_OP_MOVE, {tn_ir_env(), tn_ir_env()}, TN_WRONG_TYPE, "operand 1 is a destination"},
        {TN_OP_MOVE, {wide, label}, TN_WRONG_TYPE, "operand 2 is not a value"},
        {TN_OP_MOVE, {wide, {}}, TN_INVALID_ARGUMENT, "operand 2 has never been made"},
        {TN_OP_MOVE,
         {narrow, tn_ir_constant(TN_SCALAR_I32, 1ULL << 32)},
         TN_OUT_OF_RANGE,
         "does not fit i32"},
        {TN_OP_MOVE, {narrow, tn_ir_constant(TN_SCALAR_U8, 1)}, TN_WRONG_TYPE, "no type of the IR"},
        {TN_OP_BITCAST, {real, narrow}, TN_WRONG_TYPE, "has not the size of f64"},
        {TN_OP_LOAD, {wide, wide, wide, zero}, TN_WRONG_TYPE, "operand 2 is i64, not ptr"},
        {TN_OP_LOAD,
         {wide, tn_ir_env(), wide, narrow},
         TN_WRONG_TYPE,
         "operand 4 is not a constant"},
        {TN_OP_BRANCH, {zero, wide, wide, label}, TN_WRONG_TYPE, "operand 1 is not a condition"},
        {TN_OP_JUMP, {wide}, TN_WRONG_TYPE, "operand 1 is not a label"},
        {TN_OP_CHAIN + 1, {}, TN_INVALID_ARGUMENT, "49 is not a tn_op"}};
    for (const auto& each : mistakes)
        EXPECT_FAILS(each.code, each.message, emit_op(ir, each.op, each.operands));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "offset 6 overlaps the global pc",
                 ir.load(flags, {jit::Ir::env(), 6}));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "not within the environment",
                 ir.store(pc, {jit::Ir::env(), 20, 8}));
    EXPECT_EQ(ir.dump(), before);
}

TEST_F(Blocks, ACallWithWrongOperandsIsRefused) {
    load("maths1");
    const auto report = runtime.helper("maths.report");
    EXPECT_FAILS(TN_INVALID_ARGUMENT,
                 "operation 1 (call maths.report): it is i64(i64) and takes 2 operands with the "
                 "destination, not 1",
                 ir.call(report, pc));
    EXPECT_FAILS(TN_WRONG_TYPE, "operand 2 is i32, not i64", ir.call(report, pc, flags));
    EXPECT_FAILS(TN_WRONG_TYPE, "operand 1 is i32, not i64", ir.call(report, flags, pc));
    EXPECT_EQ(ir.dump(), "");
}

TEST_F(Blocks, OperandsBelongToTheirBlockOrCache) {
    const auto temp = ir.temp<jit::I64>();
    const jit::Label label = ir.label();
    ir.clear();
    ir.temp<jit::I64>();
    ir.label();
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "a temporary of another block", ir.exit(temp));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "a label of another block", ir.jump(label));

    const jit::CodeCache other(runtime, {.env_size = 8});
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "a global of another cache",
                 ir.exit(other.add_global<jit::I64>("pc", 0)));
    ir.exit();
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "written for another cache", other.compile(0, ir));
}

TEST_F(Blocks, OneThatIsNotWholeIsNotCompiled) {
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "empty", cache.compile(0, ir));
    const jit::Label label = ir.label();
    ir.move(pc, 1);
    ir.branch(TN_EQ, pc, 1, label);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "operation 2 (branch): the label L0 is never placed",
                 cache.compile(0, ir));
    ir.exit();
    ir.place(label);
    EXPECT_FAILS(TN_ALREADY_EXISTS, "operation 5 (label)", ir.place(label));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "run off its end, after operation 4", cache.compile(0, ir));
    EXPECT_EQ(cache.size(), 0);
}

TEST_F(Blocks, HaveLimits) {
    for (int i = 0; i < 16384; ++i) {
        ir.exit(ir.temp<jit::I64>());
        ir.label();
    }
    EXPECT_FAILS(TN_LIMIT, "16384 operations", ir.exit());
    EXPECT_FAILS(TN_LIMIT, "16384 temporaries", ir.temp<jit::I32>());
    EXPECT_FAILS(TN_LIMIT, "16384 labels", ir.label());
    EXPECT_NO_THROW(cache.compile(0, ir));
}

TEST_F(Blocks, GlobalsMustBeDistinctFieldsAndComeFirst) {
    EXPECT_FAILS(TN_LIMIT, "bytes at most", jit::CodeCache(runtime, {.env_size = 2UL << 30}));
    EXPECT_FAILS(TN_WRONG_STATE, "before its first block", cache.add_global<jit::I64>("late", 16));
    const jit::CodeCache other(runtime, {.env_size = 2048});
    for (std::size_t i = 0; i < 255; ++i)
        other.add_global<jit::I32>("g" + std::to_string(i), 4 * i);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "overlaps the global g1", other.add_global<jit::I32>("x", 5));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "the name is taken", other.add_global<jit::I32>("g1", 2000));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "not within", other.add_global<jit::I64>("x", 2044));
    EXPECT_FAILS(TN_WRONG_TYPE, "cannot be i128", other.add_global<jit::I128>("x", 2000));
    other.add_global<jit::Ptr>("last", 2040);
    EXPECT_FAILS(TN_LIMIT, "256 globals", other.add_global<jit::I32>("x", 2000));
}

TEST_F(Blocks, TheDumpShowsWhatWasWrittenAndWhatTheOptimiserLeaves) {
    load("maths1");
    const auto step = ir.temp<jit::I64>();
    const auto copy = ir.temp<jit::I64>();
    const auto unused = ir.temp<jit::I64>();
    const jit::Label never = ir.cold_label();
    ir.move(step, 2);
    ir.shl(step, step, 1);
    ir.move(copy, pc);
    ir.load<std::uint8_t>(unused, {jit::Ir::env(), -1, copy});
    ir.branch(TN_GTU, step, 0x10000, never);
    ir.add(pc, step, copy);
    ir.bit_or(flags, flags, 0);
    ir.call(runtime.helper("maths.report"), unused, step);
    ir.chain(pc);
    ir.place(never);
    ir.exit(-1);
    EXPECT_EQ(ir.dump(), R"(  1   move t0, 2
  2   shl t0, t0, 1
  3   move t1, pc
  4   load_u8 t2, [env + t1 - 1]
  5   branch gtu, t0, 0x10000, L0
  6   add pc, t0, t1
  7   or.32 flags, flags, 0
  8   call t2, maths.report(t0)
  9   chain pc
 10 L0: cold
 11   exit -1
)");
    EXPECT_EQ(ir.dump_compiled(), R"(      fetch pc
  6   add pc, pc, 4
  8   call t2, maths.report(4); if it raises, flush pc
      flush pc
  9   chain pc
)");
}

} // namespace
} // namespace test
