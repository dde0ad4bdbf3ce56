// A block's runs of straight code, the ways between them, and what is live along those.
#pragma once

#include <deque>
#include <span>

#include "jit/ir/program.hpp"

namespace tenon::jit {

// Only its first operation can be a label, and only its last can go elsewhere.
struct Run {
    static constexpr std::uint32_t none = UINT32_MAX;

    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t next = none;   // Where it falls through to,
    std::uint32_t target = none; // and where it jumps or branches to.

    template <class Visit> void each_successor(Visit visit) const {
        if (next != none) visit(next);
        if (target != none) visit(target);
    }
};

std::vector<Run> find_runs(const Program& program);

// The runs that remain to be looked at, as a problem of data flow is solved.
class Worklist {
public:
    explicit Worklist(std::size_t run_count) : is_pending_(run_count) {}

    bool empty() const noexcept { return pending_.empty(); }

    void add(std::size_t run) {
        if (!is_pending_[run]) pending_.push_back(run);
        is_pending_[run] = true;
    }

    std::size_t take() noexcept {
        const std::size_t run = pending_.front();
        pending_.pop_front();
        is_pending_[run] = false;
        return run;
    }

private:
    std::deque<std::size_t> pending_;
    std::vector<bool> is_pending_;
};

class Liveness {
public:
    Liveness(const Program& program, std::span<const Run> runs);

    // Sets `live` to the variables that may be read after the run.
    void at_end(const Run& run, VariableSet& live) const;

    // Turns what is live after `op` into what is live before it.
    void step_back(const Op& op, VariableSet& live) const noexcept;

    std::vector<VariableSet> at_start;

private:
    const Program& program_;
};

} // namespace tenon::jit
