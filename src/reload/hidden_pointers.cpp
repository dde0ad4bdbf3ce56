#include "reload/hidden_pointers.hpp"

#include <deque>
#include <set>

#include "base/failure.hpp"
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

void HiddenPointers::check(const Holder& old, const Holder& next) {
    // An edit that moves a member within the state nearly always changes the state's size.
    const bool is_resized = old.state.end - old.state.begin != next.state.end - next.state.begin;
    for (const Pointer& given : pointers_to(next.state, old.member, budget_)) {
        const std::uintptr_t kept = follow(given.path, next.member.begin);
        if (!old.state.contains(kept) ||
            (!is_resized && kept - old.state.begin != given.target - next.state.begin))
            continue;
        // A hook may have put the new pointer into a new block, and left the old block as garbage.
        const auto is_successor = [&](const Pointer& each) {
            return each.target == given.target && each.path.back() == given.path.back() &&
                   each.address != given.address;
        };
        Budget again;
        if (std::ranges::none_of(pointers_to(next.state, next.member, again), is_successor))
            refuse(next.member.contains(given.target));
        budget_.blocks -= std::min(budget_.blocks, Budget().blocks - again.blocks);
    }
}

void HiddenPointers::refuse(bool is_to_itself) const {
    if (is_to_itself)
        fail(TN_WRONG_STATE,
             "{} is kept, and what it leads to points back at its old place; hold it in a "
             "std::unique_ptr, so that it does not move",
             title_);
    fail(TN_WRONG_STATE,
         "{} is kept, and what it leads to still has the pointer to the old state that the "
         "constructor gave it, such as `this`; give it that pointer in a start or restore hook, or "
         "give it tenon::self().handle() in on_post_init",
         title_);
}

} // namespace tenon::core
