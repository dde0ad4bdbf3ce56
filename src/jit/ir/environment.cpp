#include "jit/ir/environment.hpp"

#include <atomic>

#include "base/failure.hpp"

namespace tenon::jit {

using core::fail;

tn_scalar ir_type(std::uint32_t scalar) {
    if (scalar == TN_SCALAR_VOID || scalar > TN_SCALAR_F64)
        fail(TN_INVALID_ARGUMENT, "the types of the IR are i32, i64, ptr, i128, f32 and f64");
    if (scalar == TN_SCALAR_U32) return TN_SCALAR_I32;
    return scalar == TN_SCALAR_U64 ? TN_SCALAR_I64 : static_cast<tn_scalar>(scalar);
}

std::size_t size_of(tn_scalar type) noexcept {
    constexpr std::size_t sizes[] = {0, 4, 4, 8, 8, 8, 16, 4, 8, 1, 1, 1, 2, 2};
    return sizes[type];
}

const char* name_of(tn_scalar type) noexcept {
    constexpr const char* names[] = {"void", "i32",  "i32", "i64", "i64",
                                     "ptr",  "i128", "f32", "f64"};
    return names[type];
}

std::uint64_t next_serial() noexcept {
    static constinit std::atomic<std::uint64_t> last = 0;
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

Environment::Environment(std::size_t bytes, bool optimises) : size(bytes), is_optimised(optimises) {
    if (size > core::limits::jit_env_bytes)
        fail(TN_LIMIT, "an environment has {} bytes at most", core::limits::jit_env_bytes);
}

tn_operand Environment::add_global(const char* name, tn_scalar type, std::size_t offset,
                                   bool is_hot) {
    if (!name || !*name) fail(TN_INVALID_ARGUMENT, "a global's name is empty");
    const auto context = [&] { return fmt::format("cannot add the global {:.200}", name); };
    core::explain(context, [&] {
        if (globals.size() == core::limits::jit_globals)
            fail(TN_LIMIT, "a cache has {} globals at most", core::limits::jit_globals);
        if (std::ranges::count(globals, name, &Global::name) > 0)
            fail(TN_ALREADY_EXISTS, "the name is taken");
        type = ir_type(type);
        if (type == TN_SCALAR_I128) fail(TN_WRONG_TYPE, "a global cannot be i128; use two of i64");
        check_field(static_cast<std::int64_t>(offset), size_of(type));
    });
    globals.push_back({name, type, static_cast<std::int32_t>(offset), is_hot});
    return {TN_OPERAND_GLOBAL, static_cast<std::uint16_t>(type),
            static_cast<std::uint32_t>(globals.size() - 1), serial};
}

void Environment::check_field(std::int64_t offset, std::size_t bytes) const {
    const auto start = static_cast<std::size_t>(offset);
    if (start > size || bytes > size - start)
        fail(TN_OUT_OF_RANGE, "{} bytes at offset {} are not within the environment, which has {}",
             bytes, offset, size);
    for (const Global& each : globals) {
        const auto other = static_cast<std::size_t>(each.offset);
        if (start < other + size_of(each.type) && other < start + bytes)
            fail(TN_INVALID_ARGUMENT, "offset {} overlaps the global {}", offset, each.name);
    }
}

} // namespace tenon::jit
