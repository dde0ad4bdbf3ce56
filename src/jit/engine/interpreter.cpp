#include "jit/engine/interpreter.hpp"

#include <cstring>

#include <ffi.h>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "jit/ir/evaluate.hpp"
#include "jit/ir/opcodes.hpp"

namespace tenon::jit {
namespace {

static_assert(std::endian::native == std::endian::little, "a variable is read by its first bytes");

// Returns a bit for each argument before which a dummy argument must fill an integer register. On
// AArch64 an i128 starts in an even register, but libffi, which sees it as a struct, gives it the
// next free one. On x86-64 only some versions of Clang skip a register; see `tn_prototype::gap`.
std::uint32_t find_gaps(const tn_prototype& prototype) noexcept {
    std::uint32_t gaps = prototype.gap > 0 ? 1U << prototype.gap : 0;
#ifdef __aarch64__
    for (std::size_t i = 0, used = 0; i < prototype.count && used < 8; ++i) {
        const tn_scalar scalar = prototype.arguments[i];
        if (scalar == TN_SCALAR_F32 || scalar == TN_SCALAR_F64) continue;
        if (scalar == TN_SCALAR_I128 && used % 2 == 1) gaps |= 1U << i;
        used += scalar == TN_SCALAR_I128 ? 2 + used % 2 : 1;
    }
#endif
    return gaps;
}

struct FfiCallee final : Callee {
    explicit FfiCallee(PinnedHelper pinned)
        : Callee(std::move(pinned)), gaps(find_gaps(*code->prototype)) {
        const tn_prototype& prototype = *code->prototype;
        types.reserve(prototype.count);
        for (std::size_t i = 0; i < prototype.count; ++i) {
            if (gaps >> i & 1) types.push_back(&ffi_type_uint64);
            types.push_back(type_of(prototype.arguments[i]));
        }
        if (ffi_prep_cif(&cif, FFI_DEFAULT_ABI, static_cast<unsigned>(types.size()),
                         type_of(prototype.result), types.data()) != FFI_OK)
            core::fail(TN_INVALID_ARGUMENT, "libffi cannot call {}", code->signature);
    }

    static ffi_type* type_of(tn_scalar scalar) {
        static ffi_type* halves[] = {&ffi_type_uint64, &ffi_type_uint64, nullptr};
        static ffi_type pair = {16, 16, FFI_TYPE_STRUCT, halves};
        static const std::array all = {&ffi_type_void,
                                       &ffi_type_sint32,
                                       &ffi_type_uint32,
                                       &ffi_type_sint64,
                                       &ffi_type_uint64,
                                       &ffi_type_pointer,
                                       &pair,
                                       &ffi_type_float,
                                       &ffi_type_double};
        return all.at(scalar);
    }

    const std::uint32_t gaps;
    std::vector<ffi_type*> types;
    mutable ffi_cif cif{}; // ffi_call() takes a non-const pointer, but only reads the struct.
};

// Holds a program that is ready to interpret. In this copy, `Op::target` of a jump or a branch is
// an index into the operations, and that of a chain to a constant key is an index into
// `numbered_links`.
struct InterpretedBlock final : Block {
    Program program;
    std::vector<Link*> numbered_links;
};

// Holds the variables of one run of the interpreter.
class Activation {
public:
    Activation(JumpTable& table, void* env) : table_(table), env_(static_cast<char*>(env)) {}

    Outcome run(const Block& first) {
        Outcome outcome{};
        for (const Block* block = &first; block;)
            block = run_block(static_cast<const InterpretedBlock&>(*block), outcome);
        return outcome;
    }

private:
    // Interprets one block. Returns the next block to run, or returns null after setting `outcome`.
    const Block* run_block(const InterpretedBlock& block, Outcome& outcome) {
        const Program& program = block.program;
        reserve_slots(program.slot_count);
        for (const Op* next = program.ops.data();;) {
            const Op& op = *next++;
            const std::uint64_t a = value(op.in[0]);
            const std::uint64_t b = value(op.in[1]);
            switch (op.code) {
            case TN_OP_COMPARE: slots_[op.out] = holds(op, a, b); break;
            case TN_OP_SELECT: slots_[op.out] = value(op.in[holds(op, a, b) ? 2 : 3]); break;
            case TN_OP_LOAD_I8: load<std::int8_t>(op, a + b); break;
            case TN_OP_LOAD_U8: load<std::uint8_t>(op, a + b); break;
            case TN_OP_LOAD_I16: load<std::int16_t>(op, a + b); break;
            case TN_OP_LOAD_U16: load<std::uint16_t>(op, a + b); break;
            case TN_OP_LOAD_I32: load<std::int32_t>(op, a + b); break;
            case TN_OP_LOAD_U32: load<std::uint32_t>(op, a + b); break;
            case TN_OP_LOAD: load<std::uint64_t>(op, a + b); break;
            case TN_OP_STORE_8: std::memcpy(address(op, b + value(op.in[2])), &a, 1); break;
            case TN_OP_STORE_16: std::memcpy(address(op, b + value(op.in[2])), &a, 2); break;
            case TN_OP_STORE_32: std::memcpy(address(op, b + value(op.in[2])), &a, 4); break;
            case TN_OP_STORE: std::memcpy(address(op, b + value(op.in[2])), &a, 8); break;
            case op_fetch: fetch(op); break;
            case op_flush: flush(op.in[0].slot, op.offset, op.is_wide); break;
            case TN_OP_LABEL: break;
            case TN_OP_JUMP: next = &program.ops[op.target]; break;
            case TN_OP_BRANCH:
                if (holds(op, a, b)) next = &program.ops[op.target];
                break;
            case TN_OP_EXIT: outcome = {a, Outcome::Exited}; return nullptr;
            case TN_OP_CHAIN: return chain(block, op, a, outcome);
            case op_call:
                if (call(program, program.calls[op.target], outcome)) break;
                return nullptr;
            default: slots_[op.out] = compute(op.code, op.is_wide, a, b);
            }
        }
    }

    void reserve_slots(std::size_t count) {
        if (count > inline_slots_.size() && count > heap_slots_.size()) heap_slots_.resize(count);
        slots_ = count > inline_slots_.size() ? heap_slots_.data() : inline_slots_.data();
        slots_[no_slot] = 0;
        slots_[env_slot] = reinterpret_cast<std::uintptr_t>(env_);
    }

    std::uint64_t value(const Input& input) const noexcept {
        return slots_[input.slot] | input.bits;
    }

    static void* address(const Op& op, std::uint64_t sum) noexcept {
        return std::bit_cast<void*>(sum + static_cast<std::uint64_t>(op.offset));
    }

    template <class T> void load(const Op& op, std::uint64_t sum) noexcept {
        T loaded;
        std::memcpy(&loaded, address(op, sum), sizeof loaded);
        slots_[op.out] =
            static_cast<std::uint64_t>(loaded) & (op.is_wide ? UINT64_MAX : UINT32_MAX);
    }

    void fetch(const Op& op) noexcept {
        op.is_wide ? load<std::uint64_t>(op, slots_[env_slot])
                   : load<std::uint32_t>(op, slots_[env_slot]);
    }

    void flush(Slot global, std::int32_t offset, bool is_wide) noexcept {
        is_wide ? std::memcpy(env_ + offset, &slots_[global], 8)
                : std::memcpy(env_ + offset, &slots_[global], 4);
    }

    const Block* chain(const InterpretedBlock& block, const Op& op, std::uint64_t key,
                       Outcome& outcome) noexcept {
        if (op.in[0].is_constant()) {
            const Link* const link = block.numbered_links[op.target];
            outcome = {key, reinterpret_cast<std::uintptr_t>(link)};
            return link->to.load(std::memory_order_acquire);
        }
        outcome = {key, Outcome::NotCached};
        const EntryPoint* const found = table_.entry(key).load(std::memory_order_acquire);
        return found->key == key && found != &table_.sentinel ? static_cast<const Block*>(found)
                                                              : nullptr;
    }

    // Calls a helper. Returns false, after setting `outcome`, if the helper raised an error or
    // returned although its flags say that it never does.
    bool call(const Program& program, const Call& called, Outcome& outcome) noexcept {
        const auto& callee = static_cast<const FfiCallee&>(*called.callee);
        const tn_prototype& prototype = *callee.code->prototype;
        std::uint64_t words[2 * core::limits::arguments]; // An i128 takes two words.
        // The extra elements are for dummy arguments; see find_gaps().
        void* pointers[core::limits::arguments + 2];
        void** pointer = pointers;
        for (std::size_t i = 0; i < called.inputs.size(); ++i) words[i] = value(called.inputs[i]);
        for (std::size_t i = 0, word = 0; i < prototype.count; ++i) {
            if (callee.gaps >> i & 1) *pointer++ = words;
            *pointer++ = &words[word];
            word += prototype.arguments[i] == TN_SCALAR_I128 ? 2 : 1;
        }
        alignas(16) std::uint64_t result[2] = {};
        ffi_call(&callee.cif, callee.code->call, result, pointers);

        if (!called.returns() || (called.may_raise() && tn_has_raised())) {
            called.observed.each([&](Slot slot) {
                const Global& global = program.environment->globals[slot];
                flush(slot, global.offset, global.is_wide());
            });
            outcome = {reinterpret_cast<std::uintptr_t>(callee.code->name), Outcome::Raised};
            return false;
        }
        if (size_of(prototype.result) == 4) result[0] &= UINT32_MAX;
        for (std::size_t i = 0; i < 2; ++i)
            if (called.outputs[i] != no_slot) slots_[called.outputs[i]] = result[i];
        return true;
    }

    JumpTable& table_;
    char* const env_;
    std::uint64_t* slots_ = nullptr;
    // This array needs no initialising, because a program writes each slot before reading it.
    std::array<std::uint64_t, 512> inline_slots_;
    std::vector<std::uint64_t> heap_slots_;
};

class Interpreter final : public Engine {
    std::shared_ptr<const Callee> make_callee(PinnedHelper helper) override {
        return std::make_shared<FfiCallee>(std::move(helper));
    }

    std::unique_ptr<Block> compile(Program program) override {
        auto block = std::make_unique<InterpretedBlock>();
        std::vector<std::uint32_t> places(program.label_count);
        for (std::uint32_t i = 0; i < program.ops.size(); ++i)
            if (program.ops[i].code == TN_OP_LABEL) places[program.ops[i].target] = i + 1;
        for (Op& op : program.ops) {
            if (Program::jumps_to_label(op)) op.target = places[op.target];
            if (op.code == op_fetch || op.code == op_flush)
                op.offset = program.environment->globals[std::min(op.out, op.in[0].slot)].offset;
            if (op.code != TN_OP_CHAIN || !op.in[0].is_constant()) continue;
            op.target = static_cast<std::uint32_t>(block->numbered_links.size());
            block->numbered_links.push_back(&block->links.emplace_back(*block, op.in[0].bits));
        }
        block->program = std::move(program);
        return block;
    }

    Outcome run(const Block& block, void* env) override {
        return Activation(table, env).run(block);
    }
};

} // namespace

std::unique_ptr<Engine> make_interpreter() { return std::make_unique<Interpreter>(); }

} // namespace tenon::jit
