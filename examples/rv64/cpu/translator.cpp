#include "cpu/translator.hpp"

namespace rv64 {
namespace {

constexpr std::size_t most_blocks = 65536; // Then it starts afresh.
constexpr int most_translations = 64;      // In one run, as they take time but no budget.

// Compilers use sp, s0 and a0 to a5 the most, since the compressed instructions favour them.
Globals declare_globals(const jit::CodeCache& cache) {
    Globals globals;
    globals.budget = cache.global<jit::I64>("budget", offsetof(Hart, budget), jit::Use::Hot);
    for (std::size_t i = 1; i < 32; ++i) {
        const bool is_hot = i == 2 || i == 8 || (i >= 10 && i <= 15);
        globals.x[i] = cache.global<jit::I64>(std::string("x").append(std::to_string(i)),
                                              offsetof(Hart, x) + 8 * i,
                                              is_hot ? jit::Use::Hot : jit::Use::Plain);
    }
    return globals;
}

// A device may have halted the hart.
void write_access_block(const jit::Ir& ir, const Globals& globals) {
    const auto target = ir.temp<jit::I64>();
    const auto is_halted = ir.temp<jit::I32>();
    const jit::Label done = ir.cold_label();
    ir.call<&access_memory>(target, jit::Ir::env());
    ir.load<bool>(is_halted, {jit::Ir::env(), offsetof(Hart, is_halted)});
    ir.branch(TN_NE, is_halted, 0, done);
    ir.branch(TN_LE, globals.budget, 0, done);
    ir.chain(target);
    ir.place(done);
    ir.exit(target);
}

} // namespace

Translator::Translator(const Ram& ram, bool is_interpreted)
    : ram_(ram),
      cache_(tenon::Runtime::current(), {.env_size = sizeof(Hart), .interpreted = is_interpreted}),
      globals_(declare_globals(cache_)), ir_(cache_) {}

void Translator::run(Hart& hart) {
    tn_exit exit = cache_.run(hart.pc, &hart);
    for (int count = 0; exit.reason != TN_EXIT_DONE; exit = cache_.run(exit.value, &hart)) {
        if (++count > most_translations && exit.value != access_key) break;
        translate(exit.value);
    }
    hart.pc = exit.value;
}

void Translator::translate(u64 key) {
    if (cache_.size() >= most_blocks) {
        cache_.clear();
        sources_.clear();
    }
    ir_.clear();
    if (key == access_key) {
        write_access_block(ir_, globals_);
    } else {
        const std::string_view code = write_block(ir_, globals_, ram_, key);
        sources_[key] = {code.data(), std::string(code)};
    }
    cache_.compile(key, ir_);
}

// A block that could not fetch its instruction has no source, and goes too.
void Translator::drop_changed_blocks() {
    std::erase_if(sources_, [this](const auto& each) {
        const auto& [in_ram, as_translated] = each.second;
        const bool has_changed =
            !in_ram || as_translated != std::string_view(in_ram, as_translated.size());
        if (has_changed) cache_.remove(each.first);
        return has_changed;
    });
}

void drop_changed_code(Hart& hart) { hart.translator->drop_changed_blocks(); }

TENON_EXPORT(tenon::helper<&drop_changed_code>("rv64.drop_changed_code").no_read_globals());

} // namespace rv64
