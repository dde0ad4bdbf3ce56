// Implements the C API of tenon/ir.h and tenon/code_cache.h on top of Builder and Cache.
#include <tenon/code_cache.h>

#include "base/failure.hpp"
#include "jit/cache.hpp"
#include "jit/ir/dump.hpp"
#include "jit/passes/passes.hpp"

using namespace tenon::jit;
using tenon::core::guard;
using tenon::core::require;

struct tn_code_cache {
    // Each run holds a reference too, so the user may free the cache while code is running.
    std::shared_ptr<Cache> shared;
};

struct tn_ir : Builder {
    using Builder::Builder;
};

namespace {

Cache& cache_of(const tn_code_cache* cache) { return *require(cache, "the cache").shared; }

// Runs `step` on the block's builder. If `step` fails and the caller passed no `error`, the builder
// remembers the error and reports it when the block is compiled.
template <class Step> tn_status write_to(tn_ir* ir, tn_error** error, Step step) noexcept {
    tn_error* ignored = nullptr;
    const tn_status status =
        guard(error ? error : &ignored, [&] { step(require(ir, "the block")); });
    if (TN_UNLIKELY(ignored)) {
        const tenon::Error owner = tenon::Error::adopt(ignored);
        if (ir) ir->record_ignored_error(owner);
    }
    return status;
}

std::span<const tn_operand> operands_at(const tn_operand* operands, std::size_t count) {
    if (count > 0) require(operands, "the array of operands");
    return {operands, count};
}

} // namespace

tn_status tn_ir_new(tn_code_cache* cache, tn_ir** ir, tn_error** error) noexcept {
    return guard(error, [&] {
        require(ir, "the block");
        *ir = std::make_unique<tn_ir>(cache_of(cache).freeze_environment()).release();
    });
}

void tn_ir_free(tn_ir* ir) noexcept { delete ir; }

void tn_ir_clear(tn_ir* ir) noexcept {
    if (ir) ir->clear();
}

tn_status tn_ir_temp(tn_ir* ir, tn_scalar type, tn_operand* temp, tn_error** error) noexcept {
    return write_to(ir, error, [&](Builder& builder) {
        require(temp, "the temporary");
        *temp = builder.temp(type);
    });
}

tn_status tn_ir_label(tn_ir* ir, uint32_t flags, tn_operand* label, tn_error** error) noexcept {
    return write_to(ir, error, [&](Builder& builder) {
        require(label, "the label");
        *label = builder.label((flags & TN_LABEL_COLD) != 0);
    });
}

tn_status tn_ir_emit(tn_ir* ir, tn_op op, const tn_operand* operands, size_t count,
                     tn_error** error) noexcept {
    return write_to(ir, error,
                    [&](Builder& builder) { builder.emit(op, operands_at(operands, count)); });
}

tn_status tn_ir_call(tn_ir* ir, tn_helper* helper, const tn_operand* operands, size_t count,
                     tn_error** error) noexcept {
    return write_to(ir, error, [&](Builder& builder) {
        builder.call(require(helper, "the helper"), operands_at(operands, count));
    });
}

tn_status tn_ir_dump(const tn_ir* ir, bool compiled, tn_value* text, tn_error** error) noexcept {
    return guard(error, [&] {
        Program program =
            compiled ? require(ir, "the block").bind().program : require(ir, "the block").program();
        if (compiled) prepare(program);
        const std::string made = dump(program);
        tenon::checked(tn_value_copy, tn_value_string(made.data(), made.size()),
                       &require(text, "the text"));
    });
}

tn_status tn_code_cache_new(size_t env_size, uint32_t flags, tn_code_cache** cache,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(cache, "the cache");
        auto made = std::make_unique<tn_code_cache>();
        made->shared = std::make_shared<Cache>(env_size, flags);
        *cache = made.release();
    });
}

void tn_code_cache_free(tn_code_cache* cache) noexcept { delete cache; }

tn_status tn_code_cache_add_global(tn_code_cache* cache, const char* name, tn_scalar type,
                                   size_t offset, uint32_t flags, tn_operand* global,
                                   tn_error** error) noexcept {
    return guard(error, [&] {
        require(global, "the global");
        *global = cache_of(cache).add_global(name, type, offset, (flags & TN_GLOBAL_HOT) != 0);
    });
}

tn_status tn_code_cache_compile(tn_code_cache* cache, uint64_t key, const tn_ir* ir,
                                tn_error** error) noexcept {
    return guard(error, [&] { cache_of(cache).compile(key, require(ir, "the block")); });
}

tn_status tn_code_cache_remove(tn_code_cache* cache, uint64_t key, tn_error** error) noexcept {
    return guard(error, [&] { cache_of(cache).remove(key); });
}

tn_status tn_code_cache_clear(tn_code_cache* cache, tn_error** error) noexcept {
    return guard(error, [&] { cache_of(cache).clear(); });
}

size_t tn_code_cache_size(const tn_code_cache* cache) noexcept {
    return cache ? cache->shared->size() : 0;
}

tn_status tn_code_cache_run(tn_code_cache* cache, uint64_t key, void* env, tn_exit* exit,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(exit, "the exit");
        const std::shared_ptr<Cache> running = require(cache, "the cache").shared;
        *exit = running->run(key, env);
    });
}
