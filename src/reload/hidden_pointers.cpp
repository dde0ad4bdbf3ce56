#include "reload/hidden_pointers.hpp"

#include <deque>
#include <set>

#include "base/platform/heap.hpp"

namespace tenon::core {
namespace {

using Path = std::vector<std::size_t>;

// Returns the last pointer of the path, or zero if the path leads nowhere.
std::uintptr_t follow(const Path& path, std::uintptr_t start) noexcept {
    std::uintptr_t word = 0;
    for (const std::size_t offset : path) {
        if (read_memory(&word, start + offset, sizeof word) != sizeof word) return 0;
        start = start_of_block(word);
    }
    return word;
}

} // namespace

// The nearest blocks come first, so a search that runs out of its budget has seen the handle's own
// structs, and has missed only the data behind them. A longer path mostly runs through stale words.
std::vector<HiddenPointers::Pointer>
HiddenPointers::pointers_to(linker::Extent state, linker::Extent member, Budget& budget) {
    constexpr std::size_t most_pointers = 16;
    constexpr std::size_t longest_path = 4;
    std::vector<Pointer> found;
    std::set<std::uintptr_t> seen;
    std::deque<std::pair<std::uintptr_t, Path>> pending;
    const auto read = [&](std::uintptr_t start, std::size_t size, Path path) {
        size = std::min(size, budget.bytes);
        budget.bytes -= size;
        path.push_back(0);
        for (const std::uintptr_t word : words_in(start, start + size)) {
            if (state.contains(word)) {
                if (found.size() < most_pointers)
                    found.push_back({path, start + path.back(), word});
            } else if (may_be_pointer(word) && path.size() < longest_path &&
                       pending.size() < budget.blocks && seen.insert(start_of_block(word)).second) {
                pending.emplace_back(start_of_block(word), path);
            }
            path.back() += sizeof word;
        }
    };
    read(member.begin, member.end - member.begin, {});
    for (; !pending.empty() && !budget.is_spent(); pending.pop_front()) {
        --budget.blocks;
        auto& [block, path] = pending.front();
        if (const std::size_t size = size_of_block(block)) read(block, size, std::move(path));
    }
    return found;
}

// An edit that moves a member within the state nearly always changes the state's size. A library
// with a garbage collector may still have the old pointer, in a block that a hook has replaced.
bool HiddenPointers::lead_to_old_state(const Holder& old, const Holder& next) {
    const bool is_resized = old.state.end - old.state.begin != next.state.end - next.state.begin;
    for (const Pointer& given : pointers_to(next.state, old.member, budget_)) {
        const std::uintptr_t kept = follow(given.path, next.member.begin);
        if (!old.state.contains(kept) ||
            (!is_resized && kept - old.state.begin != given.target - next.state.begin))
            continue;
        const auto is_successor = [&](const Pointer& each) {
            return each.target == given.target && each.path.back() == given.path.back() &&
                   each.address != given.address;
        };
        Budget again;
        if (std::ranges::none_of(pointers_to(next.state, next.member, again), is_successor))
            return true;
        budget_.blocks -= std::min(budget_.blocks, Budget().blocks - again.blocks);
    }
    return false;
}

} // namespace tenon::core
