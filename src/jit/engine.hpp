// What runs blocks: the interpreter, or native code.
#pragma once

#include <atomic>

#include <list>

#include "jit/ir/builder.hpp"

namespace tenon::jit {

// A pinned helper, and whatever an engine works out once about calling it.
struct Callee {
    explicit Callee(PinnedHelper pinned) noexcept : code(std::move(pinned)) {}
    Callee(const Callee&) = delete;
    Callee& operator=(const Callee&) = delete;
    virtual ~Callee() = default;

    const PinnedHelper code;
};

// The part of a block that generated code reads.
struct Target {
    std::uint64_t key = 0;
    const void* entry = nullptr;
};

struct Block;

// A chain to a constant key.
struct Link {
    Link(Block& of, std::uint64_t wanted) noexcept : from(of), key(wanted) {}

    Block& from;
    const std::uint64_t key;
    std::atomic<Block*> to = nullptr;
    std::list<Link*>::iterator position; // Among the incoming links of `to`.
    std::size_t site = 0;                // The engine's.
};

struct Block : Target {
    Block() = default;
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    virtual ~Block() = default;

    // One of its links has a new `to`. Other threads may be running the block.
    virtual void follow(const Link&) noexcept {}

    std::list<Link> links;
    std::list<Link*> incoming;
    std::vector<std::shared_ptr<const Callee>> callees;
    bool is_removed = false;
    std::size_t newest_source = 0; // For its cache.
};

// Two words, so that generated code can return it.
struct Outcome {
    // Any other reason is the address of the Link that has no block yet.
    enum Reason : std::uintptr_t {
        Exited,   // `value` is that of the exit.
        Raised,   // It is the address of the helper's name.
        NotCached // It is a key, as it is for a link.
    };

    std::uint64_t value;
    std::uintptr_t reason;
};

// Remembers blocks for the chains whose key is a variable. No entry is ever null.
struct JumpTable {
    static constexpr unsigned bits = 12;
    static constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;

    std::atomic<const Target*>& entry(std::uint64_t key) noexcept {
        return entries[key * multiplier >> (64 - bits)];
    }
    void forget(const Target& block) noexcept {
        if (entry(block.key).load() == &block) entry(block.key).store(&nothing);
    }

    JumpTable() noexcept {
        for (auto& each : entries) each.store(&nothing, std::memory_order_relaxed);
    }

    Target nothing; // Its key can match, so its entry must end the run.
    std::array<std::atomic<const Target*>, std::size_t{1} << bits> entries;
};

// Any thread may call these.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    virtual std::shared_ptr<const Callee> adopt(PinnedHelper helper) = 0;

    // The program has been prepared, and its calls have callees. The block must go before this.
    virtual std::unique_ptr<Block> compile(Program program) = 0;

    // The helpers' gates have been entered.
    virtual Outcome run(const Block& block, void* env) = 0;

    JumpTable table;
};

std::unique_ptr<Engine> make_interpreter();

// Chooses the environment's residents. On a host without a back end, it makes the interpreter.
std::unique_ptr<Engine> make_native_engine(Environment& environment);

} // namespace tenon::jit
