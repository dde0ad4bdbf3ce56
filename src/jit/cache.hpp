// Implements the code cache: it stores compiled blocks by key, links them to each other, runs them,
// and keeps the plugins whose helpers they call mapped.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "base/mutex.hpp"
#include "jit/engine/engine.hpp"
#include "jit/ir/builder.hpp"

namespace tenon::jit {

// Any thread may use a cache, even while other threads run its code. A block that cannot jump
// straight to the next block returns to run(), which then adds the link or the jump table entry.
class Cache {
public:
    Cache(std::size_t env_size, std::uint32_t flags);

    tn_operand add_global(const char* name, tn_scalar type, std::size_t offset, bool is_hot);

    // Returns the environment and, on the first call, creates the engine. From then on
    // add_global() fails.
    std::shared_ptr<const Environment> freeze_environment();

    void compile(std::uint64_t key, const Builder& builder);
    void remove(std::uint64_t key);
    void clear();
    std::size_t size() const noexcept;

    tn_exit run(std::uint64_t key, void* env);

private:
    using Blocks = std::list<std::unique_ptr<Block>>;
    using Callees = std::vector<std::shared_ptr<const Callee>>;

    // Supplies helpers that the cached blocks call. A provider is the host or one loaded version
    // of a plugin.
    struct Provider {
        std::map<std::string_view, std::shared_ptr<const Callee>> callees; // Keyed by helper name.
        // Counts the entries in all blocks' `callees` that are this provider's helpers.
        std::size_t users = 0;
        std::size_t number = 0; // Providers are numbered from 1, in the order they were added.
    };
    using Providers = std::map<const void*, Provider>;

    // An epoch is the time between two changes to the cache. A removed block is freed only once
    // every run that began in the epoch of its removal, or in an earlier epoch, has ended.
    struct Epoch {
        std::size_t runs = 0; // Counts the runs that began in this epoch and have not ended.
        std::size_t providers_added = 0; // Holds `providers_added_` as it was when the epoch began.
        // Holds one helper of each provider, with the host's last. A run enters these helpers'
        // gates, which makes a reload of their plugins wait. The epoch's first run fills the list.
        Callees gates;
        bool has_gates = false;
        Blocks removed; // Holds the blocks that the change at the end of this epoch removed.
    };

    class Change;
    class ActiveRun;

    Callees resolve_callees(BoundProgram& bound) TENON_REQUIRES(mutex_);
    bool is_stale() const noexcept TENON_REQUIRES(mutex_);
    void add(Blocks& made, Change& change) TENON_REQUIRES(mutex_);
    void retire(Blocks::iterator position, Change& change) noexcept TENON_REQUIRES(mutex_);
    void retire_all(Change& change) noexcept TENON_REQUIRES(mutex_);
    void connect(const Outcome& missed, Block& block) TENON_REQUIRES(mutex_);
    void disconnect(Link& link) const noexcept TENON_REQUIRES(mutex_);
    Epoch& epoch_for_new_run() TENON_REQUIRES(mutex_);
    void collect_ended_epochs(std::list<Epoch>& into) noexcept TENON_REQUIRES(mutex_);

    const bool is_interpreted_;
    // The environment changes only under `mutex_`, and only until freeze_environment() hands it
    // out. After that any thread may read it without the lock.
    const std::shared_ptr<Environment> environment_;

    // Never release the last pin of a plugin under this mutex, since that can run plugin code.
    mutable core::Mutex mutex_;
    // The engine is created once and never replaced, so it may be used after unlocking.
    std::unique_ptr<Engine> engine_ TENON_GUARDED_BY(mutex_);
    Blocks blocks_ TENON_GUARDED_BY(mutex_);
    std::unordered_map<std::uint64_t, Blocks::iterator> by_key_ TENON_GUARDED_BY(mutex_);
    Providers providers_ TENON_GUARDED_BY(mutex_);
    std::size_t providers_added_ TENON_GUARDED_BY(mutex_) = 0;
    std::list<Epoch> epochs_ TENON_GUARDED_BY(mutex_){1}; // The last epoch is the current one.
};

} // namespace tenon::jit
