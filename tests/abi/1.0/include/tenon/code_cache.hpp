// Compiled blocks, each under a key of your choosing, such as a guest's address.
#pragma once

#include <cstddef>
#include <utility>

#include <tenon/code_cache.h>
#include <tenon/operand.hpp>
#include <tenon/runtime.hpp>

namespace tenon::jit {

class Ir;

struct CodeCacheOptions {
    std::size_t env_size = 0; // Of the struct of yours that the code runs on.
    bool interpreted = false; // As it always is on a host for which there is no back end.
    bool optimised = true;
};

enum class Use : std::uint8_t {
    Plain,
    Hot // It should stay in a register from block to block. The first nine do.
};

// Any thread may use it, also while others run the code, and so may a helper that it calls. It
// keeps mapped the plugins whose helpers its blocks call. It is move-only.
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

    // A variable of every block that is a field of the environment. The field is up to date between
    // runs, and for a helper that may read globals. Throws once the cache has had an Ir.
    template <class V>
    V add_global(detail::Name name, std::size_t offset, Use use = Use::Plain) const {
        V made;
        checked(tn_code_cache_add_global, cache_, name.c_str(), V::scalar, offset,
                use == Use::Hot ? TN_GLOBAL_HOT : 0, &made.operand_);
        return made;
    }

    // Checks the block, and compiles it in place of any other of that key. It calls the code that
    // its helpers have now. A cache that is stale loses all its other blocks.
    void compile(std::uint64_t key, const Ir& ir) const;

    // Both unlink at once, and free once the runs that have begun have ended.
    void remove(std::uint64_t key) const { checked(tn_code_cache_remove, cache_, key); }
    void clear() const { checked(tn_code_cache_clear, cache_); }

    // The number of blocks. The cache never drops one to make room.
    std::size_t size() const noexcept { return tn_code_cache_size(cache_); }

    // Runs the block of that key, and those that it chains to. A reload of their helpers' plugins
    // waits meanwhile. If a helper throws, the globals are stored and this throws its error. `env`
    // is used without a lock, so give each thread its own.
    tn_exit run(std::uint64_t key, void* env = nullptr) const {
        tn_exit exit{};
        checked(tn_code_cache_run, cache_, key, env, &exit);
        return exit;
    }

    // Borrowed, for the C API.
    tn_code_cache* handle() const noexcept { return cache_; }

private:
    friend class Ir;

    detail::RuntimeHandle runtime_;
    tn_code_cache* cache_ = nullptr;
};

} // namespace tenon::jit
