// Tests the result of each IR operation against values worked out from its definition.
#include "support/engines.hpp"

namespace test {
namespace {

struct Operations : OnEachEngine {
    // Checks the operation twice: with constant inputs, which the optimiser folds, and with inputs
    // loaded from memory.
    void expect(tn_op op, tn_scalar type, std::vector<std::int64_t> inputs,
                std::int64_t wanted) const {
        SCOPED_TRACE(testing::Message() << "tn_op " << op << testing::PrintToString(inputs));
        inputs.reserve(2);
        for (const bool is_constant : {true, false}) {
            ir.clear();
            std::vector<tn_operand> operands = {temp_of(ir, type)};
            for (std::size_t i = 0; i < inputs.size(); ++i) {
                operands.push_back(is_constant
                                       ? tn_ir_constant(type, static_cast<std::uint64_t>(inputs[i]))
                                       : temp_of(ir, type));
                if (!is_constant)
                    emit_op(ir, TN_OP_LOAD,
                            {operands.back(), tn_ir_env(), tn_ir_constant(TN_SCALAR_I64, 0),
                             tn_ir_constant(TN_SCALAR_I32, 8 * i)});
            }
            emit_op(ir, op, operands);
            if (type == TN_SCALAR_I32) {
                operands = {temp_of(ir, TN_SCALAR_I64), operands[0]};
                emit_op(ir, TN_OP_EXTEND_I32, operands);
            }
            emit_op(ir, TN_OP_EXIT, {operands[0]});
            EXPECT_EQ(static_cast<std::int64_t>(result(inputs.data())), wanted);
        }
    }

    std::uint64_t result(void* env) const {
        cache.compile(0, ir);
        return value_of(cache.run(0, env));
    }

    jit::CodeCache cache{runtime, GetParam().options(32)};
    jit::Ir ir{cache};
};
ON_EACH_ENGINE(Operations);

TEST_P(Operations, AreDefinedAtTheEdgesOfBothWidths) {
    for (const auto& [type, width] : {std::pair(TN_SCALAR_I32, 32), {TN_SCALAR_I64, 64}}) {
        const std::int64_t min = INT64_MIN >> (64 - width);
        const std::int64_t max = ~min;
        const struct {
            tn_op op;
            std::vector<std::int64_t> inputs;
            std::int64_t result;
        } cases[] = {{TN_OP_ADD, {max, 1}, min},        {TN_OP_SUB, {min, 1}, max},
                     {TN_OP_MUL, {max, -3}, min + 3},   {TN_OP_MUL_HIGH, {min, min}, max / 2 + 1},
                     {TN_OP_MUL_HIGH, {-1, 2}, -1},     {TN_OP_MUL_HIGH_U, {-1, -1}, -2},
                     {TN_OP_DIV, {-7, 2}, -3},          {TN_OP_DIV, {7, 0}, -1},
                     {TN_OP_DIV, {min, -1}, min},       {TN_OP_DIV, {5, -1}, -5},
                     {TN_OP_DIV_U, {-1, 2}, max},       {TN_OP_DIV_U, {7, 0}, -1},
                     {TN_OP_REM, {-7, 2}, -1},          {TN_OP_REM, {-7, 0}, -7},
                     {TN_OP_REM, {min, -1}, 0},         {TN_OP_REM_U, {-1, 10}, 5},
                     {TN_OP_REM_U, {7, 0}, 7},          {TN_OP_AND, {12, 10}, 8},
                     {TN_OP_OR, {12, 10}, 14},          {TN_OP_XOR, {12, 10}, 6},
                     {TN_OP_SHL, {1, -1}, min},         {TN_OP_SHL, {1, width + 1}, 2},
                     {TN_OP_SHR, {-1, width + 1}, max}, {TN_OP_SAR, {min, width - 1}, -1},
                     {TN_OP_ROTL, {min + 1, 1}, 3},     {TN_OP_ROTR, {3, width + 1}, min + 1},
                     {TN_OP_NEG, {min}, min},           {TN_OP_NEG, {5}, -5},
                     {TN_OP_NOT, {min}, max},           {TN_OP_EXTEND_I8, {0x1280}, -128},
                     {TN_OP_EXTEND_U8, {-1}, 255},      {TN_OP_EXTEND_I16, {0x18000}, -32768},
                     {TN_OP_EXTEND_U16, {-1}, 65535},   {TN_OP_EXTEND_I32, {UINT32_MAX}, -1}};
        for (const auto& each : cases) expect(each.op, type, each.inputs, each.result);
    }
    expect(TN_OP_EXTEND_U32, TN_SCALAR_I64, {-1}, UINT32_MAX);
}

TEST_P(Operations, CompareWithAndWithoutSigns) {
    // `wanted` has a bit for the result of each condition, starting with TN_EQ.
    for (const auto& [a, b, wanted] :
         {std::tuple(5, 5, 0b01'1001'1001U), {-1, 1, 0b10'1001'0110U}, {1, -1, 0b01'0110'1010U}}) {
        ir.clear();
        std::int32_t env[8] = {a};
        const auto loaded = ir.temp<jit::I32>();
        const auto truth = ir.temp<jit::I64>();
        const auto all = ir.temp<jit::I64>();
        ir.load(loaded, {jit::Ir::env()});
        for (int condition = TN_EQ; condition <= TN_GTU; ++condition) {
            ir.compare(truth, static_cast<tn_condition>(condition), loaded, b);
            ir.select(truth, TN_NE, truth, 0, 1 << condition, 0);
            ir.bit_or(all, all, truth);
        }
        ir.exit(all);
        EXPECT_EQ(result(env), wanted);
    }
}

TEST_P(Operations, LoadAndStoreEachWidthAtAnyAlignment) {
    std::uint8_t bytes[32] = {0, 0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87, 0x88};
    const auto loaded = [&]<class T>(T) {
        ir.clear();
        const auto value = ir.temp<jit::I64>();
        ir.load<T>(value, {&bytes[4], -5, 2});
        ir.exit(value);
        return result(bytes);
    };
    EXPECT_EQ(loaded(std::int8_t()), 0xffffffffffffff81);
    EXPECT_EQ(loaded(std::uint8_t()), 0x81);
    EXPECT_EQ(loaded(std::int16_t()), 0xffffffffffff8281);
    EXPECT_EQ(loaded(std::uint16_t()), 0x8281);
    EXPECT_EQ(loaded(std::int32_t()), 0xffffffff84838281);
    EXPECT_EQ(loaded(std::uint32_t()), 0x84838281);

    ir.clear();
    const auto value = ir.temp<jit::I64>();
    const auto real = ir.temp<jit::F32>();
    const auto bits = ir.temp<jit::I32>();
    ir.load(value, {jit::Ir::env(), 1});
    ir.store<std::uint8_t>(value, {jit::Ir::env(), 10});
    ir.store<std::uint16_t>(value, {jit::Ir::env(), 12});
    ir.store<std::uint32_t>(value, {jit::Ir::env(), 15});
    ir.move(real, 1.F);
    ir.bitcast(bits, real);
    ir.store(bits, {jit::Ir::env(), 20});
    ir.exit(value);
    EXPECT_EQ(result(bytes), 0x8887868584838281);
    EXPECT_THAT(std::vector(bytes + 9, bytes + 25),
                testing::ElementsAre(0, 0x81, 0, 0x81, 0x82, 0, 0x81, 0x82, 0x83, 0x84, 0, 0, 0,
                                     0x80, 0x3f, 0));
}

TEST_P(Operations, LoopWithTemporariesThatStartAtZero) {
    const auto i = ir.temp<jit::I64>();
    const auto sum = ir.temp<jit::I64>();
    const jit::Label again = ir.label();
    ir.place(again);
    ir.add(i, i, 1);
    ir.add(sum, sum, i);
    ir.branch(TN_LT, i, 100, again);
    ir.exit(sum);
    char env[32];
    EXPECT_EQ(result(env), 5050);
    EXPECT_EQ(value_of(cache.run(0, env)), 5050);
}

TEST_P(Operations, TakeThousandsOfLiveTemporaries) {
    std::uint64_t env[4] = {1};
    std::vector<jit::I64> temps = {ir.temp<jit::I64>()};
    ir.load(temps[0], {jit::Ir::env()});
    for (std::size_t i = 1; i < 5000; ++i) {
        temps.push_back(ir.temp<jit::I64>());
        ir.add(temps[i], temps[i - 1], 1);
    }
    for (std::size_t i = 1; i < 5000; ++i) ir.add(temps[0], temps[0], temps[i]);
    ir.exit(temps[0]);
    EXPECT_EQ(result(env), 5000 * 5001 / 2);
}

// The basic blocks are laid out in the reverse of the order in which they run, and each temporary
// is live through every basic block that runs after its own.
TEST_P(Operations, TakeHundredsOfJumpsAndExitsInAnyOrder) {
    constexpr std::size_t count = 600;
    std::vector<jit::I64> temps;
    std::vector<jit::Label> labels = {ir.label()};
    for (std::size_t i = 0; i < count; ++i) {
        temps.push_back(ir.temp<jit::I64>());
        labels.push_back(ir.label());
    }
    ir.jump(labels[0]);
    ir.place(labels[count]);
    for (std::size_t i = 1; i < count; ++i) ir.add(temps[0], temps[0], temps[i]);
    ir.exit(temps[0]);
    for (std::size_t i = count; i-- > 0;) {
        ir.place(labels[i]);
        ir.load(temps[i], {jit::Ir::env()});
        ir.add(temps[i], temps[i], i);
        ir.branch(TN_NE, temps[i], 0, labels[i + 1]);
        ir.exit(i);
    }
    std::int64_t env[4] = {1};
    EXPECT_EQ(result(env), count * (count + 1) / 2);
    env[0] = -77;
    EXPECT_EQ(value_of(cache.run(0, env)), 77);
}

} // namespace
} // namespace test
