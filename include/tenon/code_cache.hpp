// CodeCache, which compiles and runs blocks of code. Each block has a key that you choose, such as
// its address in an emulated program.
#pragma once

#include <cstddef>
#include <utility>

#include <tenon/code_cache.h>
#include <tenon/operand.hpp>
#include <tenon/runtime.hpp>

namespace tenon::jit {

class Ir;

struct CodeCacheOptions {
    std::size_t env_size = 0; // The size of the environment: the struct that you pass to run().
    // If true, the blocks run in an interpreter instead of as machine code, as always happens on a
    // processor for which Tenon has no code generator.
    bool interpreted = false;
    bool optimised = true;
};

enum class Use : std::uint8_t {
    Plain,
    // Keep the global in a register from block to block. Only the first nine hot globals get a
    // register.
    Hot
};

// A move-only set of compiled blocks. Any thread may use it, even while its code is running, and so
// may a helper that the code calls. A plugin stays mapped while a block in the cache calls one of
// its helpers.
class CodeCache {
public:
    explicit CodeCache(const Runtime& runtime, const CodeCacheOptions& options = {})
        : runtime_(detail::RuntimeHandle::share(runtime.handle())) {
        checked(tn_code_cache_new, options.env_size,
                (options.interpreted ? TN_CODE_INTERPRETED : 0) |
                    (options.optimised ? 0 : TN_CODE_UNOPTIMISED),
                &cache_);
    }
    CodeCache(CodeCache&& other) noexcept
        : runtime_(std::move(other.runtime_)), cache_(std::exchange(other.cache_, nullptr)) {}
    CodeCache& operator=(CodeCache other) noexcept {
        std::swap(runtime_, other.runtime_);
        std::swap(cache_, other.cache_);
        return *this;
    }
    ~CodeCache() { tn_code_cache_free(cache_); }

    // Declares a global: a variable that every block can use, stored at `offset` in the
    // environment. That field of the environment is sure to hold the global's current value only
    // between runs, and during the call of a helper that may read globals. Throws once an Ir has
    // been made for this cache.
    template <class V>
    V add_global(detail::Name name, std::size_t offset, Use use = Use::Plain) const {
        V made;
        checked(tn_code_cache_add_global, cache_, name.c_str(), V::scalar, offset,
                use == Use::Hot ? TN_GLOBAL_HOT : 0, &made.operand_);
        return made;
    }

    // Checks and compiles the block `ir`, and stores it under `key`, replacing any block with that
    // key. The block calls the current code of its helpers. If a plugin whose helper the cache
    // calls has been reloaded, all other blocks are dropped.
    void compile(std::uint64_t key, const Ir& ir) const;

    // These remove one block or all blocks. A removed block becomes unreachable at once, and is
    // freed when the runs that had already begun have ended.
    void remove(std::uint64_t key) const { checked(tn_code_cache_remove, cache_, key); }
    void clear() const { checked(tn_code_cache_clear, cache_); }

    // Returns the number of blocks. The cache never evicts a block to make room.
    std::size_t size() const noexcept { return tn_code_cache_size(cache_); }

    // Runs the block with `key`, and the blocks that it continues into through Ir::chain. Reloading
    // a plugin whose helpers these blocks call waits for the run to end. If a helper throws, the
    // globals are written to `env` and run() throws that error. `env` is not locked, so give each
    // thread its own.
    tn_exit run(std::uint64_t key, void* env = nullptr) const {
        tn_exit exit{};
        checked(tn_code_cache_run, cache_, key, env, &exit);
        return exit;
    }

    // Returns the pointer for the C API, without passing on ownership.
    tn_code_cache* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return cache_; }

private:
    friend class Ir;

    detail::RuntimeHandle runtime_;
    tn_code_cache* cache_ = nullptr;
};

} // namespace tenon::jit
