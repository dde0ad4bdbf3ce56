// The code cache of libtenon-jit, which compiles and runs blocks of code. Each block has a key that
// you choose, such as its address in an emulated program. Any thread may call these functions, even
// while the cache's code is running, and so may a helper that the code calls.
#pragma once

#include <tenon/ir.h>

TN_BEGIN_C

// Flags for tn_code_cache_new. TN_CODE_INTERPRETED runs the blocks in an interpreter instead of as
// machine code, as always happens on a processor for which Tenon has no code generator.
#define TN_CODE_INTERPRETED 1u
#define TN_CODE_UNOPTIMISED 2u

// Creates a cache; free it with tn_code_cache_free. Its blocks work on an "environment", a struct
// of your own that you pass to each run. `env_size` is that struct's size, and may be zero.
TN_API tn_status tn_code_cache_new(size_t env_size, uint32_t flags, tn_code_cache** cache,
                                   tn_error** error) TN_NOEXCEPT;

// Frees the cache. Runs that have already begun continue to their end. Ignores null.
TN_API void tn_code_cache_free(tn_code_cache* cache) TN_NOEXCEPT;

// A flag for a heavily used global: keep it in a register from block to block. Only the first nine
// globals with this flag get a register.
#define TN_GLOBAL_HOT 1u

// Declares a global: a variable that every block can use, stored at `offset` in the environment. It
// may have any type but i128. That field of the environment is sure to hold the global's current
// value only between runs, and during the call of a helper that may read globals. Copies `name`.
// Fails once a tn_ir has been made for the cache.
TN_API tn_status tn_code_cache_add_global(tn_code_cache* cache, const char* name, tn_scalar type,
                                          size_t offset, uint32_t flags, tn_operand* global,
                                          tn_error** error) TN_NOEXCEPT;

// Checks and compiles the block `ir`, and stores it under `key`, replacing any block with that key.
// The block calls the current code of its helpers, and keeps that code mapped; the helpers should
// all belong to one runtime. If the cache is stale (see TN_EXIT_STALE), all its other blocks are
// dropped.
TN_API tn_status tn_code_cache_compile(tn_code_cache* cache, uint64_t key, const tn_ir* ir,
                                       tn_error** error) TN_NOEXCEPT;

// These remove the block with `key`, if there is one, or all blocks. A removed block becomes
// unreachable at once, and is freed when the runs that had already begun have ended.
TN_API tn_status tn_code_cache_remove(tn_code_cache* cache, uint64_t key,
                                      tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_code_cache_clear(tn_code_cache* cache, tn_error** error) TN_NOEXCEPT;

// Returns the number of blocks. The cache never evicts a block to make room.
TN_API size_t tn_code_cache_size(const tn_code_cache* cache) TN_NOEXCEPT;

typedef enum tn_exit_reason {
    TN_EXIT_DONE = 0,    // The code reached TN_OP_EXIT, and `value` is its operand.
    TN_EXIT_MISSING = 1, // The next block is not in the cache; `value` is its key.
    // The run stopped because a plugin whose helper the cache calls has been reloaded. `value` is
    // the key of the block that would have run next.
    TN_EXIT_STALE = 2,
    TN_EXIT_MAX = 0x7fffffff
} tn_exit_reason;

typedef struct tn_exit {
    tn_exit_reason reason;
    uint64_t value;
} tn_exit;

// Runs the block with `key`, and the blocks that it continues into through TN_OP_CHAIN. `exit`
// receives the reason why the run ended. Reloading a plugin whose helpers these blocks call waits
// for the run to end. If a helper raises an error, the globals are written to `env` and this
// function returns that error. `env` is not locked, so give each thread its own.
TN_API tn_status tn_code_cache_run(tn_code_cache* cache, uint64_t key, void* env, tn_exit* exit,
                                   tn_error** error) TN_NOEXCEPT;

TN_END_C
