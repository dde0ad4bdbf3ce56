#include "cpu/translator.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace rv64 {
namespace {

constexpr std::size_t most_bytes = 1 << 20; // Of guest code. Then it starts afresh.
constexpr u64 line_size = 1 << line_bits;
constexpr int most_translations = 64; // In one run, as they take time but no budget.

// Compilers use sp, s0 and a0 to a5 the most, since the compressed instructions favour them.
Globals declare_globals(const jit::CodeCache& cache) {
    Globals globals;
    globals.budget = cache.add_global<jit::I64>("budget", offsetof(Hart, budget), jit::Use::Hot);
    for (std::size_t i = 1; i < 32; ++i) {
        const bool is_hot = i == 2 || i == 8 || (i >= 10 && i <= 15);
        globals.x[i] = cache.add_global<jit::I64>(std::string("x").append(std::to_string(i)),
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
    : watched_lines_(static_cast<std::uint8_t*>(std::calloc(ram.size / line_size, 1)), std::free),
      memory_{ram, watched_lines_.get()},
      cache_(tenon::Runtime::current(), {.env_size = sizeof(Hart), .interpreted = is_interpreted}),
      globals_(declare_globals(cache_)), ir_(cache_) {
    if (!watched_lines_) throw std::bad_alloc();
    if (ram.watched != 0) watch(ram.watched, 8);
}

// A store that reaches it may start seven bytes earlier.
void Translator::watch(u64 address, u64 size) const {
    const u64 offset = address - ram_base;
    const u64 last = std::min(offset + size, ram().size) - 1;
    std::fill(memory_.watched_lines + (offset - std::min<u64>(offset, 7)) / line_size,
              memory_.watched_lines + last / line_size + 1, 1);
}

void Translator::run(Hart& hart) {
    tn_exit exit = cache_.run(hart.pc, &hart);
    for (int count = 0; exit.reason != TN_EXIT_DONE; exit = cache_.run(exit.value, &hart)) {
        if (++count > most_translations && exit.value != access_key) break;
        translate(exit.value);
    }
    hart.pc = exit.value;
}

void Translator::translate(u64 key) {
    if (translated_bytes_ > most_bytes) {
        cache_.clear();
        sources_.clear();
        translated_bytes_ = 0;
    }
    ir_.clear();
    if (key == access_key) {
        write_access_block(ir_, globals_);
    } else if (const std::string_view code = write_block(ir_, globals_, memory_, key);
               !code.empty()) {
        sources_[key] = code;
        watch(key, code.size());
        translated_bytes_ += code.size();
    }
    translated_bytes_ += 16;
    cache_.compile(key, ir_);
}

// The line is watched afresh, so one that no longer holds code becomes quick again.
void Translator::drop_changed_blocks(u64 address) {
    const u64 line = address - address % line_size;
    memory_.watched_lines[(line - ram_base) / line_size] = 0;
    if (ram().watched != 0) watch(ram().watched, 8);
    auto each = sources_.lower_bound(line - 4 * most_instructions);
    while (each != sources_.end() && each->first < line + line_size + 8) {
        const auto& [key, source] = *each;
        const auto* const now = std::bit_cast<const char*>(ram().host_address + (key - ram_base));
        if (source == std::string_view(now, source.size())) {
            watch(key, source.size());
            ++each;
        } else {
            cache_.remove(key);
            each = sources_.erase(each);
        }
    }
}

} // namespace rv64
