// Tests that libffi calls, thunks and generated code all pass arguments and results just as a
// direct call by the compiler does.
#include <bit>
#include <filesystem>

#include "plugins/signatures.hpp"
#include "support/engines.hpp"
#include "support/property.hpp"

namespace test {
namespace {

using signatures::Slot;
using Slots = std::array<Slot, 13>; // Holds up to 12 arguments, followed by the result.

class DrawnSignature {
public:
    explicit DrawnSignature(const signatures::Function& function) {
        for (const char* const* each = function.types; *each; ++each) types.emplace_back(*each);
        text = types[0] + "(";
        for (std::size_t i = 1; i < types.size(); ++i) text += (i > 1 ? ", " : "") + types[i];
        text += ")";
    }

    static int bits_of(const std::string& type) {
        return type == "ptr" ? 64 : std::stoi(type.substr(1));
    }

    bool suits_helper() const {
        return std::ranges::all_of(types, [](const auto& each) { return bits_of(each) >= 32; });
    }

    // Clears the bits that do not fit `type`. For a float, also clears an exponent bit, so that the
    // value is finite.
    static Slot fitted(Slot slot, const std::string& type) {
        const int bits = bits_of(type);
        if (type[0] == 'f') slot.low &= ~(1ULL << (bits - 2));
        return {bits < 64 ? slot.low & ((1ULL << bits) - 1) : slot.low, bits > 64 ? slot.high : 0};
    }

    static tenon::Value value_of(Slot slot, const std::string& type) {
        const int unused = 64 - bits_of(type);
        if (type == "i128") return tenon::Int128{slot.low, static_cast<std::int64_t>(slot.high)};
        if (type == "f32") return std::bit_cast<float>(static_cast<std::uint32_t>(slot.low));
        if (type == "f64") return std::bit_cast<double>(slot.low);
        if (type[0] == 'i') return static_cast<std::int64_t>(slot.low << unused) >> unused;
        return slot.low;
    }

    // Writes a block that loads the arguments from a Slots array, calls `helper`, and stores the
    // result in the array.
    void write_call(const jit::Ir& ir, const tenon::Helper<>& helper) const {
        const auto access = [&](tn_op op, tn_operand value, std::size_t slot) {
            emit_op(ir, op,
                    {value, tn_ir_env(), tn_ir_constant(TN_SCALAR_I64, 0),
                     tn_ir_constant(TN_SCALAR_I32, slot * sizeof(Slot))});
        };
        const std::string names[] = {"", "i32", "u32", "i64", "u64", "ptr", "i128", "f32", "f64"};
        std::vector<tn_operand> operands;
        operands.reserve(types.size());
        for (const std::string& each : types)
            operands.push_back(
                temp_of(ir, static_cast<tn_scalar>(std::ranges::find(names, each) - names)));
        for (std::size_t i = 1; i < operands.size(); ++i) access(TN_OP_LOAD, operands[i], i - 1);
        ok(tn_ir_call, ir.handle(), helper.handle(), operands.data(), operands.size());
        access(TN_OP_STORE, operands[0], 12);
        ir.exit();
    }

    std::vector<std::string> types;
    std::string text;
};

struct Signatures : testing::TestWithParam<const char*> {
    void SetUp() override {
        const std::string path = plugin_path(std::string("signatures_") + GetParam());
        if (!std::filesystem::exists(path) && !secure_getenv("TENON_STRICT")) GTEST_SKIP();
        table = tenon::Library(path).symbol<signatures::Table>("table");
    }

    void check(const signatures::Function& function, const std::string& name) {
        DrawnSignature signature(function);
        signature.text += (*table).compiler;
        RC_LOG() << signature.text << '\n';
        Slots slots{};
        std::vector<tenon::Value> values;
        const auto word = rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>());
        for (std::size_t i = 1; i < signature.types.size(); ++i) {
            slots[i - 1] = DrawnSignature::fitted({*word, *word}, signature.types[i]);
            values.push_back(DrawnSignature::value_of(slots[i - 1], signature.types[i]));
        }
        const Slot result = function.call_directly(slots.data());
        const std::string text = DrawnSignature::value_of(result, signature.types[0]).to_string();
        std::uint64_t& last_hash = (*table).last_hash;
        const std::uint64_t hash = std::exchange(last_hash, 0);

        for (const tn_thunk_maker maker : std::array<tn_thunk_maker, 2>{nullptr, tn_jit_thunk}) {
            RC_ASSERT(tenon::Foreign(function.code, signature.text, maker)
                          .call_with(values)
                          .to_string() == text);
            RC_ASSERT(std::exchange(last_hash, 0) == hash);
        }
        if (!signature.suits_helper()) return;
        declare_helper(runtime, name, signature.text, function.code);
        const auto helper = runtime.helper(name);
        RC_ASSERT(helper.call_with(values).to_string() == text);
        RC_ASSERT(std::exchange(last_hash, 0) == hash);
        for (const jit::CodeCache& cache : caches) {
            const jit::Ir ir(cache);
            signature.write_call(ir, helper);
            cache.compile(0, ir);
            slots.back() = {};
            cache.run(0, &slots);
            RC_ASSERT(slots.back() == result);
            RC_ASSERT(std::exchange(last_hash, 0) == hash);
        }
    }

    tenon::Symbol<signatures::Table> table;
    tenon::Runtime runtime;
    std::vector<jit::CodeCache> caches;
};
INSTANTIATE_TEST_SUITE_P(, Signatures, testing::Values("GCC", "CLANG"),
                         [](const auto& each) { return each.param; });

TEST_P(Signatures, AgreeWithDirectCalls) {
    for (const Engine& engine : engines)
        caches.emplace_back(runtime, engine.options(sizeof(Slots)));
    int count = 0;
    EXPECT_TRUE(check_property(5, [&] {
        for (const signatures::Function& each : (*table).functions)
            check(each, "drawn" + std::to_string(++count));
    }));
}

TEST_P(Signatures, PutFloatsAndPairsOnTheStack) {
    int with_floats = 0;
    int with_pairs = 0;
    for (const signatures::Function& each : (*table).functions) {
        const DrawnSignature signature(each);
        int floats = 0;
        int words = 0;
        for (const std::string& type : std::span(signature.types).subspan(1)) {
            (type[0] == 'f' ? floats : words) += type == "i128" ? 2 : 1;
            with_floats += type == "f32" && floats > 8 && signature.suits_helper();
            with_pairs += type == "i128" && words > 6 && signature.suits_helper();
        }
    }
    EXPECT_GT(with_floats, 5);
    EXPECT_GT(with_pairs, 5);
}

} // namespace
} // namespace test
