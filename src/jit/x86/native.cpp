#include "jit/x86/native.hpp"

#include <utility>

#include "jit/x86/frame.hpp"
#include "jit/x86/generator.hpp"

namespace tenon::jit {
namespace {

struct NativeBlock final : Block {
    // Patches the link's jump. If the target is too far away for a 32-bit displacement, the jump
    // stays unconnected and the run reaches the target through the cache.
    void update_link(const Link& link) noexcept override {
        const Block* const to = link.to.load();
        const std::intptr_t distance = to ? reinterpret_cast<std::intptr_t>(to->entry) -
                                                reinterpret_cast<std::intptr_t>(entry) -
                                                static_cast<std::intptr_t>(link.patch_offset + 4)
                                          : 0;
        if (std::in_range<std::int32_t>(distance))
            __atomic_store_n(reinterpret_cast<std::int32_t*>(writable + link.patch_offset),
                             static_cast<std::int32_t>(distance), __ATOMIC_RELEASE);
    }

    CodeMemory::Code code;
    std::uint8_t* writable = nullptr;
};

class NativeEngine final : public Engine {
public:
    explicit NativeEngine(Environment& environment) {
        for (Slot slot = 0; slot < environment.globals.size() && environment.is_optimised; ++slot)
            if (environment.globals[slot].is_hot &&
                residents_.size() < std::size(registers::for_residents))
                residents_.push_back(slot);
        write_entry(environment);
        for (const Slot each : residents_) environment.residents.add(each);
    }

private:
    // Generates the function `Outcome entry(void* env, const void* code)`, through which every run
    // starts and ends. It sets up the shared stack frame, loads the resident globals into their
    // registers and jumps to `code`. Its epilogue stores those globals again.
    void write_entry(const Environment& environment) {
        constexpr std::int32_t frame_bytes = frame::size_with(frame::shared_spills) + 8;
        Assembly out(memory_);
        const auto each_resident = [&](auto visit) {
            for (std::size_t i = 0; i < residents_.size(); ++i) {
                const Global& global = environment.globals[residents_[i]];
                visit(sized(x86::gpq(registers::for_residents[i]), global.is_wide()),
                      x86::ptr(x86::rbp, global.offset));
            }
        };
        const asmjit::Label epilogue = out.newLabel();
        const asmjit::Label stored = out.newLabel();

        out.push(x86::rbp);
        for (const registers::Id each : registers::callee_saved) out.push(x86::gpq(each));
        out.sub(x86::rsp, frame_bytes);
        out.mov(x86::rbp, x86::rdi);
        out.mov(x86::rax, x86::rsi);
        out.lea(x86::rcx, x86::ptr(epilogue));
        out.mov(frame::exit_address(), x86::rcx);
        each_resident([&](const x86::Gp& reg, const x86::Mem& field) { out.mov(reg, field); });
        out.jmp(x86::rax);

        const std::size_t not_cached = out.offset();
        out.mov(x86::ecx, std::uintptr_t{Outcome::NotCached});
        out.bind(epilogue);
        // After a helper has raised an error, the globals are already in the environment.
        out.cmp(x86::rcx, std::uintptr_t{Outcome::Raised});
        out.je(stored);
        each_resident([&](const x86::Gp& reg, const x86::Mem& field) { out.mov(field, reg); });
        out.bind(stored);
        out.mov(x86::rdx, x86::rcx);
        out.add(x86::rsp, frame_bytes);
        for (std::size_t i = std::size(registers::callee_saved); i-- > 0;)
            out.pop(x86::gpq(registers::callee_saved[i]));
        out.pop(x86::rbp);
        out.ret();

        entry_ = out.finish();
        table.sentinel.entry = static_cast<const char*>(entry_.get()) + not_cached;
    }

    std::shared_ptr<const Callee> make_callee(PinnedHelper helper) override {
        return std::make_shared<NativeCallee>(std::move(helper));
    }

    std::unique_ptr<Block> compile(Program program) override {
        auto block = std::make_unique<NativeBlock>();
        Assembly out(memory_);
        generate(program, residents_, table, *block, out);
        block->code = out.finish();
        block->entry = block->code.get();
        block->writable = memory_.writable_view(block->code);
        return block;
    }

    void prepare_to_update_links() override { memory_.unshare(); }

    Outcome run(const Block& block, void* env) override {
        return reinterpret_cast<Outcome (*)(void*, const void*)>(entry_.get())(env, block.entry);
    }

    CodeMemory memory_;
    Residents residents_;
    CodeMemory::Code entry_;
};

} // namespace

std::unique_ptr<Engine> make_native_engine(Environment& environment) {
    return std::make_unique<NativeEngine>(environment);
}

} // namespace tenon::jit
