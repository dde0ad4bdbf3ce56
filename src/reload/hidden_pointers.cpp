#include "reload/hidden_pointers.hpp"

#include <deque>
#include <set>

#include "base/failure.hpp"
#include "base/platform/heap.hpp"

namespace tenon::core {

// Returns the last pointer of the path, or zero if the path leads nowhere.
std::uintptr_t HiddenPointers::follow(const Path& path, std::uintptr_t start) noexcept {
    std::uintptr_t word = 0;
    for (const std::size_t offset : path) {
        if (read_memory(&word, start + offset, sizeof word) != sizeof word) return 0;
        start = start_of_block(word);
    }
    return word;
}

// The nearest blocks come first, so a search that runs out of its budget has seen the handle's own
// structs, and has missed only the data behind them. A long path mostly runs through stale words.
std::vector<HiddenPointers::Path> HiddenPointers::paths_to(linker::Extent state,
                                                           linker::Extent member) {
    constexpr std::size_t most_paths = 16;
    std::vector<Path> found;
    std::set<std::uintptr_t> seen;
    std::deque<std::pair<std::uintptr_t, Path>> pending;
    const auto read = [&](std::uintptr_t start, std::size_t size, Path path) {
        size = std::min(size, bytes_left_);
        bytes_left_ -= size;
        path.push_back(0);
        for (const std::uintptr_t word : words_in(start, start + size)) {
            if (state.contains(word)) {
                if (found.size() < most_paths) found.push_back(path);
            } else if (may_be_pointer(word) && path.size() < longest_path_ &&
                       pending.size() < blocks_left_ && seen.insert(start_of_block(word)).second) {
                pending.emplace_back(start_of_block(word), path);
            }
            path.back() += sizeof word;
        }
    };
    read(member.begin, member.end - member.begin, {});
    for (; !pending.empty() && !is_exhausted(); pending.pop_front()) {
        --blocks_left_;
        auto& [block, path] = pending.front();
        if (const std::size_t size = size_of_block(block)) read(block, size, std::move(path));
    }
    return found;
}

// The two pointers must lead to the same place in their states, unless an edit has moved the
// members. Such an edit nearly always changes the state's size.
void HiddenPointers::check(const Holder& old, const Holder& next) {
    const bool is_resized = old.state.end - old.state.begin != next.state.end - next.state.begin;
    for (const Path& path : paths_to(next.state, old.member)) {
        const std::uintptr_t given = follow(path, old.member.begin);
        const std::uintptr_t kept = follow(path, next.member.begin);
        if (old.state.contains(kept) &&
            (is_resized || kept - old.state.begin == given - next.state.begin))
            refuse(next.member.contains(given));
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
