// Splits a program into basic blocks, and computes which variables are live in each.
#pragma once

#include <deque>
#include <span>

#include "jit/ir/program.hpp"

namespace tenon::jit {

// Covers the operations from `begin` up to, but not including, `end`. Only the first can be a
// label, and only the last can transfer control.
struct BasicBlock {
    static constexpr std::uint32_t none = UINT32_MAX;

    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t next = none;   // Control falls through to this basic block.
    std::uint32_t target = none; // The last operation jumps or branches to this basic block.

    template <class Visit> void each_successor(Visit visit) const {
        if (next != none) visit(next);
        if (target != none) visit(target);
    }
};

std::vector<BasicBlock> find_basic_blocks(const Program& program);

// Queues the basic blocks that a data-flow analysis has yet to visit, without duplicates.
class Worklist {
public:
    explicit Worklist(std::size_t block_count) : is_pending_(block_count) {}

    bool empty() const noexcept { return pending_.empty(); }

    void add(std::size_t basic_block) {
        if (!is_pending_[basic_block]) pending_.push_back(basic_block);
        is_pending_[basic_block] = true;
    }

    std::size_t take() noexcept {
        const std::size_t basic_block = pending_.front();
        pending_.pop_front();
        is_pending_[basic_block] = false;
        return basic_block;
    }

private:
    std::deque<std::size_t> pending_;
    std::vector<bool> is_pending_;
};

class Liveness {
public:
    Liveness(const Program& program, std::span<const BasicBlock> basic_blocks);

    // Sets `live` to the variables that may be read after `basic_block`.
    void at_end(const BasicBlock& basic_block, VariableSet& live) const;

    // Updates `live` from the variables that are live after `op` to those that are live before
    // `op`.
    void step_back(const Op& op, VariableSet& live) const noexcept;

    std::vector<VariableSet> at_start;

private:
    const Program& program_;
};

} // namespace tenon::jit
