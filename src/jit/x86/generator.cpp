#include "jit/x86/generator.hpp"

#include "jit/x86/frame.hpp"
#include "jit/x86/selector.hpp"

namespace tenon::jit {
namespace {

constexpr std::int32_t page_bytes = 4096;

// Returns an operand for the current thread's `attention` flag, which is non-zero whenever a helper
// may have raised an error. The flag's offset from fs is the same in every thread, because libtenon
// uses static thread-local storage.
x86::Mem attention_word() noexcept {
    const auto offset = reinterpret_cast<std::intptr_t>(&tn_this_thread.attention) -
                        reinterpret_cast<std::intptr_t>(__builtin_thread_pointer());
    x86::Mem word = x86::dword_ptr_abs(static_cast<std::uint64_t>(offset));
    word.setSegment(x86::fs);
    return word;
}

class Generator {
public:
    Generator(const Program& program, const Residents& residents, const JumpTable& table,
              Block& block, Assembly& out)
        : program_(program), table_(table), block_(block), out_(out),
          basic_blocks_(find_basic_blocks(program)), allocation_(program, basic_blocks_, residents),
          selector_(out, *program.environment, allocation_),
          extra_frame_bytes_(allocation_.spill_count > frame::shared_spills
                                 ? frame::size_with(allocation_.spill_count)
                                 : 0) {}

    void run() {
        std::vector<std::uint32_t> order;
        std::vector<bool> starts_loop(basic_blocks_.size());
        for (const bool is_cold : {false, true})
            for (std::uint32_t i = 0; i < basic_blocks_.size(); ++i) {
                if ((i > 0 && program_.ops[basic_blocks_[i].begin].is_cold) != is_cold) continue;
                order.push_back(i);
                labels_.push_back(out_.newLabel());
                if (!is_cold && basic_blocks_[i].target <= i)
                    starts_loop[basic_blocks_[i].target] = true;
            }
        order.push_back(BasicBlock::none);

        // Grow the stack one page at a time and touch each page, so as not to skip the guard page.
        for (std::int32_t left = extra_frame_bytes_; left > 0; left -= page_bytes) {
            out_.sub(x86::rsp, std::min(left, page_bytes));
            out_.mov(x86::qword_ptr(x86::rsp), x86::rax);
        }
        for (std::size_t i = 0; i < basic_blocks_.size(); ++i) {
            if (starts_loop[order[i]]) out_.align(asmjit::AlignMode::kCode, 32);
            out_.bind(labels_[order[i]]);
            emit_basic_block(basic_blocks_[order[i]], order[i + 1]);
        }
        for (const RaiseCheck& each : checks_) emit_raise_check(each);
    }

private:
    // Describes the out-of-line code that runs after a call if the thread's `attention` flag is
    // set. That code asks whether the helper raised an error, and jumps back to `resume` if not.
    struct RaiseCheck {
        std::uint32_t call;
        asmjit::Label start;
        asmjit::Label resume;
    };

    void emit_basic_block(const BasicBlock& basic_block, std::uint32_t following) {
        std::uint32_t onward = basic_block.next;
        for (std::uint32_t i = basic_block.begin; i < basic_block.end; ++i) {
            const Op& op = program_.ops[i];
            switch (op.code) {
            case TN_OP_LABEL: break;
            case TN_OP_JUMP: onward = basic_block.target; break;
            case TN_OP_BRANCH:
                if (basic_block.target == following) {
                    out_.j(x86::negateCond(selector_.compare(op)), labels_[basic_block.next]);
                    onward = following;
                } else {
                    out_.j(selector_.compare(op), labels_[basic_block.target]);
                }
                break;
            case TN_OP_EXIT:
            case TN_OP_CHAIN: leave(op); break;
            case op_call: call(op); break;
            default: selector_.emit(op);
            }
        }
        if (onward != BasicBlock::none && onward != following) out_.jmp(labels_[onward]);
    }

    void drop_extra_frame() {
        if (extra_frame_bytes_ > 0) out_.add(x86::rsp, extra_frame_bytes_);
    }

    void end_run(std::uintptr_t reason) {
        out_.mov(x86::rcx, reason);
        out_.jmp(frame::exit_address());
    }

    void leave(const Op& op) {
        const Input& value = op.in[0];
        if (op.code == TN_OP_CHAIN && value.is_constant()) return chain(value.bits);
        out_.load(x86::rax, selector_.place_of(value), true);
        drop_extra_frame();
        if (op.code == TN_OP_EXIT) return end_run(Outcome::Exited);

        const asmjit::Label missed = out_.newLabel();
        out_.mov(x86::rcx, JumpTable::multiplier);
        out_.imul(x86::rcx, x86::rax);
        out_.shr(x86::rcx, 64 - JumpTable::bits);
        out_.mov(x86::rdx, table_.entries.data());
        out_.mov(x86::rcx, x86::qword_ptr(x86::rdx, x86::rcx, 3));
        out_.cmp(x86::rax, x86::qword_ptr(x86::rcx, offsetof(EntryPoint, key)));
        out_.short_().jne(missed);
        out_.jmp(x86::qword_ptr(x86::rcx, offsetof(EntryPoint, entry)));
        out_.bind(missed);
        end_run(Outcome::NotCached);
    }

    // Emits a jump that the cache can later patch to lead to the block for `key`. Padding aligns
    // the displacement, so that one atomic store patches it. Until then the jump falls through to
    // code that ends the run.
    void chain(std::uint64_t key) {
        constexpr std::uint8_t no_ops[][3] = {{}, {0x90}, {0x66, 0x90}, {0x0f, 0x1f, 0x00}};
        constexpr std::uint8_t jump[] = {0xe9, 0, 0, 0, 0};
        drop_extra_frame();
        const std::size_t padding = 3 - out_.offset() % 4;
        out_.embed(no_ops[padding], padding);
        Link& link = block_.links.emplace_back(block_, key);
        link.patch_offset = out_.offset() + 1;
        out_.embed(jump, sizeof jump);
        out_.mov(x86::rax, key);
        end_run(reinterpret_cast<std::uintptr_t>(&link));
    }

    template <class Visit> void each_saved(std::uint32_t call, Visit visit) const {
        for (const registers::Id id : registers::caller_saved)
            if (allocation_.saved_around[call] >> id & 1) visit(x86::gpq(id), frame::saved(id));
    }

    void restore(std::uint32_t call) {
        each_saved(call, [&](const x86::Gp& reg, const x86::Mem& saved) { out_.mov(reg, saved); });
    }

    // Emits a call of a helper. The result stays in rax and rcx, and is assigned to its variables
    // only once it is certain that the helper has not raised an error.
    void call(const Op& op) {
        const Call& called = program_.calls[op.target];
        const auto& callee = static_cast<const NativeCallee&>(*called.callee);
        each_saved(op.target,
                   [&](const x86::Gp& reg, const x86::Mem& saved) { out_.mov(saved, reg); });
        std::vector<asmjit::Operand> sources;
        sources.reserve(called.inputs.size());
        for (const Input& each : called.inputs) sources.push_back(selector_.place_of(each));
        out_.pass_arguments(callee.layout, sources);
        out_.call(callee.code->call);
        if (!called.returns()) return raise(op.target);

        const tn_scalar result = callee.code->prototype->result;
        if (result == TN_SCALAR_F32 || result == TN_SCALAR_F64) out_.movq(x86::rax, x86::xmm0);
        if (result == TN_SCALAR_I128) out_.mov(x86::rcx, x86::rdx);
        if (called.may_raise()) {
            const RaiseCheck& check =
                checks_.emplace_back(RaiseCheck{op.target, out_.newLabel(), out_.newLabel()});
            out_.cmp(attention_word(), 0);
            out_.jne(check.start);
            out_.bind(check.resume);
        }
        restore(op.target);
        const auto [low, high] = called.outputs;
        if (low != no_slot) selector_.assign(low, x86::rax, size_of(result) > 4);
        if (high != no_slot) selector_.assign(high, x86::rcx, true);
    }

    void emit_raise_check(const RaiseCheck& check) {
        out_.bind(check.start);
        out_.mov(frame::saved(x86::Gp::kIdAx), x86::rax);
        out_.mov(frame::saved(x86::Gp::kIdCx), x86::rcx);
        out_.call(&tn_has_raised);
        out_.test(x86::al, x86::al);
        out_.mov(x86::rax, frame::saved(x86::Gp::kIdAx));
        out_.mov(x86::rcx, frame::saved(x86::Gp::kIdCx));
        out_.jz(check.resume);
        raise(check.call);
    }

    void raise(std::uint32_t call) {
        const Call& called = program_.calls[call];
        restore(call);
        called.observed.each([&](Slot global) { selector_.flush(global); });
        drop_extra_frame();
        out_.mov(x86::rax, called.callee->code->name);
        end_run(Outcome::Raised);
    }

    const Program& program_;
    const JumpTable& table_;
    Block& block_;
    Assembly& out_;
    const std::vector<BasicBlock> basic_blocks_;
    const Allocation allocation_;
    Selector selector_;
    const std::int32_t extra_frame_bytes_;
    std::vector<asmjit::Label> labels_; // Holds the label of each basic block, by its index.
    std::vector<RaiseCheck> checks_;
};

} // namespace

void generate(const Program& program, const Residents& residents, const JumpTable& table,
              Block& block, Assembly& out) {
    Generator(program, residents, table, block, out).run();
}

} // namespace tenon::jit
