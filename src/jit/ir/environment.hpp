// What all the blocks of a cache share. It stops changing when the first block is begun.
#pragma once

#include <string>
#include <vector>

#include <tenon/code_cache.h>

#include "jit/ir/bits.hpp"

namespace tenon::jit {

namespace limits {
inline constexpr std::size_t globals = 256;
inline constexpr std::size_t block_items = 16384; // Operations, temporaries and labels, each.
inline constexpr std::size_t env_bytes = INT32_MAX;
} // namespace limits

// A type of the IR, with u32 and u64 made i32 and i64.
tn_scalar ir_type(std::uint32_t scalar);
std::size_t size_of(tn_scalar type) noexcept;
const char* name_of(tn_scalar type) noexcept;

// Marks operands as one environment's or one block's.
std::uint64_t next_serial() noexcept;

struct Global {
    bool is_wide() const noexcept { return size_of(type) == 8; }

    std::string name;
    tn_scalar type;
    std::int32_t offset;
    bool is_hot;
};

struct Environment {
    Environment(std::size_t bytes, bool optimises);

    tn_operand add_global(const char* name, tn_scalar type, std::size_t offset, bool is_hot);

    // Refuses a place that is not all in the environment, or that touches a global.
    void check_field(std::int64_t offset, std::size_t bytes) const;

    const std::uint64_t serial = next_serial();
    const std::size_t size;
    const bool is_optimised;
    std::vector<Global> globals;
    GlobalSet residents; // Those that the engine keeps in registers from block to block.
};

} // namespace tenon::jit
