// Defines the interface between the code cache and an engine, which compiles and runs blocks. The
// interpreter and the x86-64 back end are the two engines.
#pragma once

#include <atomic>
#include <list>

#include "jit/ir/program.hpp"

namespace tenon::jit {

// Holds the fields of a block that generated code reads when it looks up a key in the jump table.
struct EntryPoint {
    std::uint64_t key = 0;
    const void* entry = nullptr;
};

struct Block;

// Represents a chain operation with a constant key: a jump from the block `from` to the block with
// that key. `to` is null until the cache connects the link.
struct Link {
    Link(Block& of, std::uint64_t wanted) noexcept : from(of), key(wanted) {}

    Block& from;
    const std::uint64_t key;
    std::atomic<Block*> to = nullptr;
    // Locates this link in `to->incoming`. The mutex of the cache guards this field.
    std::list<Link*>::iterator position;
    // The native engine records here the offset in the code of `from` that it patches.
    std::size_t patch_offset = 0;
};

// Holds a compiled block. Each engine derives from this struct to add its code.
struct Block : EntryPoint {
    Block() = default;
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    virtual ~Block() = default;

    // The cache calls this after changing `to` in one of the block's links, so that the engine can
    // patch the code. Other threads may be running the block.
    virtual void update_link(const Link&) noexcept {}

    std::list<Link> links;
    std::vector<std::shared_ptr<const Callee>> callees;

    // Once the block is in a cache, the mutex of that cache guards the following fields.
    std::list<Link*> incoming;
    bool is_removed = false;
    // The cache numbers each generation or host whose helpers it calls, in the order of first use.
    // This is the highest such number among this block's helpers. No jump to the block is linked
    // while a run lasts that began before that number was given out, since that run has not entered
    // the helper's gate.
    std::size_t newest_provider = 0;
};

// Says why generated code stopped. The struct has two words, so that it is returned in registers.
struct Outcome {
    // `reason` is one of these values, or else the address of a Link that the code reached before
    // it was connected. In that case `value` is the link's key.
    enum Reason : std::uintptr_t {
        Exited, // An exit operation ran, and `value` is its operand.
        // A helper raised an error, or returned although it is declared no_return. `value` points
        // to the helper's name.
        Raised,
        NotCached // The jump table has no block for the key in `value`.
    };

    std::uint64_t value;
    std::uintptr_t reason;
};

// Maps keys to blocks for chain operations whose key is a variable. The table is a direct-mapped
// cache that running code reads without a lock. An empty entry points to `sentinel`, never to null.
struct JumpTable {
    static constexpr unsigned bits = 12;
    static constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;

    std::atomic<const EntryPoint*>& entry(std::uint64_t key) noexcept {
        return entries[key * multiplier >> (64 - bits)];
    }
    void forget(const EntryPoint& block) noexcept {
        if (entry(block.key).load() == &block) entry(block.key).store(&sentinel);
    }

    JumpTable() noexcept {
        for (auto& each : entries) each.store(&sentinel, std::memory_order_relaxed);
    }

    // A lookup can match the sentinel's key by chance, so the sentinel's code must end the run with
    // NotCached.
    EntryPoint sentinel;
    std::array<std::atomic<const EntryPoint*>, std::size_t{1} << bits> entries;
};

// Compiles and runs blocks. Any thread may call any method.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    virtual std::shared_ptr<const Callee> make_callee(PinnedHelper helper) = 0;

    // Compiles a program that has been through prepare() and whose calls all have their `callee`
    // set. The block must be destroyed before the engine.
    virtual std::unique_ptr<Block> compile(Program program) = 0;

    // Does whatever could fail in Block::update_link(). The cache calls this first, and holds its
    // mutex from then until it has updated the links.
    virtual void prepare_to_update_links() {}

    // Runs `block` and the blocks that it chains to. The caller must have entered the gate of every
    // helper that they call, with tn_helper_enter().
    virtual Outcome run(const Block& block, void* env) = 0;

    JumpTable table;
};

} // namespace tenon::jit
