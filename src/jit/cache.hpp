// A code cache: its blocks, the links between them, and the plugins that they call.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "jit/engine.hpp"

namespace tenon::jit {

// Links and the jump table only save returns to run(), which makes them as it finds them missing.
class Cache {
public:
    Cache(std::size_t env_size, std::uint32_t flags);

    tn_operand add_global(const char* name, tn_scalar type, std::size_t offset, bool is_hot);

    // No global can be added afterwards.
    std::shared_ptr<const Environment> settle_environment();

    void compile(std::uint64_t key, const Builder& builder);
    void remove(std::uint64_t key);
    void clear();
    std::size_t size() const noexcept;

    tn_exit run(std::uint64_t key, void* env);

private:
    using Blocks = std::list<std::unique_ptr<Block>>;
    using Callees = std::vector<std::shared_ptr<const Callee>>;

    // A plugin's generation, or a host, whose helpers are called.
    struct Source {
        std::map<std::string_view, std::shared_ptr<const Callee>> callees;
        std::size_t users = 0;
        std::size_t number = 0; // In the order in which they were added.
    };
    using Sources = std::map<const void*, Source>;

    // The time between two changes. What a change removes stays until the runs that began before it
    // have ended.
    struct Era {
        std::size_t runs = 0;
        std::size_t sources_added = 0; // Ever, when it began.
        Callees gates;                 // One of each source, and a host's last.
        bool has_gates = false;
        Blocks removed;
    };

    class Change;
    class Visit;

    Callees adopt_helpers(BoundProgram& bound);

    // Call these with the mutex locked.
    bool is_stale() const noexcept;

    void add(Blocks& made, Change& change);
    void retire(Blocks::iterator position, Change& change) noexcept;
    void retire_all(Change& change) noexcept;
    void connect(const Outcome& missed, Block& block);
    void sweep(std::list<Era>& into) noexcept;

    const bool is_interpreted_;
    const std::shared_ptr<Environment> environment_;

    // No plugin is unpinned under it, since that can run the plugin's code.
    mutable std::mutex mutex_;
    std::unique_ptr<Engine> engine_;
    Blocks blocks_;
    std::unordered_map<std::uint64_t, Blocks::iterator> by_key_;
    Sources sources_;
    std::size_t sources_added_ = 0;
    std::list<Era> eras_{1};
};

} // namespace tenon::jit
