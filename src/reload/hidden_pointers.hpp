// Finds out whether a library still points to an old state, from behind a kept handle.
//
// A search of the heap also follows stale and uninitialised words, which soon lead everywhere. So
// finding one pointer proves nothing. But a reload has two handles: the kept one, and the one that
// the new constructor has just made. If a path leads from the second to the new state, and the same
// path leads from the first to the old state, then the constructor gives the library that pointer.
#pragma once

#include <string>
#include <vector>

#include "base/platform/linker.hpp"

namespace tenon::core {

// Searches one member of many objects. Callers wait meanwhile, so the whole search has a budget.
class HiddenPointers {
public:
    struct Holder {
        linker::Extent state;
        linker::Extent member;
    };

    // `title` names the member in errors. A hook that renews a pointer may leave the old one behind
    // in a library's garbage. So if `has_hooks` is true, only the handle's own struct is searched.
    HiddenPointers(std::string title, bool has_hooks)
        : title_(std::move(title)), longest_path_(has_hooks ? 2 : 4) {}

    // Fails if the kept handle leads to the old state. The members have been exchanged, so `old`
    // holds the new constructor's handle, and `next` the kept one.
    void check(const Holder& old, const Holder& next);

    bool is_exhausted() const noexcept { return blocks_left_ == 0 || bytes_left_ == 0; }

private:
    // The offset of a pointer in the member, then of a pointer in the block that it leads to, and
    // so on.
    using Path = std::vector<std::size_t>;

    static std::uintptr_t follow(const Path& path, std::uintptr_t start) noexcept;
    std::vector<Path> paths_to(linker::Extent state, linker::Extent member);
    [[noreturn]] void refuse(bool is_to_itself) const;

    const std::string title_;
    const std::size_t longest_path_;
    std::size_t blocks_left_ = 256;
    std::size_t bytes_left_ = 1 << 20;
};

} // namespace tenon::core
