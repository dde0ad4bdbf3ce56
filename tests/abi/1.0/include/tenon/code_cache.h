// Compiled blocks, each under a key of your choosing, such as a guest's address. In libtenon-jit.
// Any thread may call these, also while others run the code, and so may a helper that it calls.
#pragma once

#include <tenon/ir.h>

TN_BEGIN_C

#define TN_CODE_INTERPRETED 1u // As it always is on a host for which there is no back end.
#define TN_CODE_UNOPTIMISED 2u

// The code runs on an environment: a struct of yours of `env_size` bytes, which may be zero. Free
// the cache with tn_code_cache_free.
TN_API tn_status tn_code_cache_new(size_t env_size, uint32_t flags, tn_code_cache** cache,
                                   tn_error** error) TN_NOEXCEPT;

// Runs that have begun go on to their end. Ignores null.
TN_API void tn_code_cache_free(tn_code_cache* cache) TN_NOEXCEPT;

// It is used so much that it should stay in a register from block to block. The first nine do.
#define TN_GLOBAL_HOT 1u

// A variable of every block that is a field of the environment, of any type but i128. The field is
// up to date between runs, and for a helper that may read globals. Refused once the cache has had a
// tn_ir. `name` is copied.
TN_API tn_status tn_code_cache_add_global(tn_code_cache* cache, const char* name, tn_scalar type,
                                          size_t offset, uint32_t flags, tn_operand* global,
                                          tn_error** error) TN_NOEXCEPT;

// Checks the block, and compiles it in place of any other of that key. It pins the present code of
// the helpers that it calls, which should all be of one runtime. A cache that is stale loses all
// its other blocks.
TN_API tn_status tn_code_cache_compile(tn_code_cache* cache, uint64_t key, const tn_ir* ir,
                                       tn_error** error) TN_NOEXCEPT;

// Both unlink at once, and free once the runs that have begun have ended. A key need not be there.
TN_API tn_status tn_code_cache_remove(tn_code_cache* cache, uint64_t key,
                                      tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_code_cache_clear(tn_code_cache* cache, tn_error** error) TN_NOEXCEPT;

// The number of blocks. The cache never drops one to make room.
TN_API size_t tn_code_cache_size(const tn_code_cache* cache) TN_NOEXCEPT;

typedef enum tn_exit_reason {
    TN_EXIT_DONE = 0,    // By TN_OP_EXIT, with its value.
    TN_EXIT_MISSING = 1, // The value is the key at which to go on, and there is no such block.
    TN_EXIT_STALE = 2,   // The same, but a plugin whose helper the cache calls has new code.
    TN_EXIT_MAX = 0x7fffffff
} tn_exit_reason;

typedef struct tn_exit {
    tn_exit_reason reason;
    uint64_t value;
} tn_exit;

// Runs the block of that key, and those that it chains to. A reload of their helpers' plugins waits
// meanwhile. If a helper raises, the globals are stored and this fails with its error. `env` is
// used without a lock, so give each thread its own.
TN_API tn_status tn_code_cache_run(tn_code_cache* cache, uint64_t key, void* env, tn_exit* exit,
                                   tn_error** error) TN_NOEXCEPT;

TN_END_C
