// Describes the environment: the user's struct that generated code runs on, and the globals, which
// are fields of that struct that blocks use as variables. All blocks of a cache share one
// description, which stops changing when the first block is begun.
#pragma once

#include <string>
#include <vector>

#include <tenon/code_cache.h>

#include "base/limits.hpp"
#include "jit/ir/bits.hpp"

namespace tenon::jit {

// Returns the IR type for a tn_scalar, mapping u32 to i32 and u64 to i64. Throws if the IR has no
// matching type.
tn_scalar ir_type(std::uint32_t scalar);
std::size_t size_of(tn_scalar type) noexcept;
const char* name_of(tn_scalar type) noexcept;

// Returns a number that is unique in the process. Each operand carries the number of the
// environment or the block that made it, so that an operand used in the wrong place is detected.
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

    // Throws unless the `bytes` bytes at `offset` lie inside the environment and overlap no global.
    void check_field(std::int64_t offset, std::size_t bytes) const;

    const std::uint64_t serial = next_serial();
    const std::size_t size;
    const bool is_optimised;
    std::vector<Global> globals;
    GlobalSet residents; // The engine keeps these globals in registers from block to block.
};

} // namespace tenon::jit
