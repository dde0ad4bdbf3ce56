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

    // `title` names the member in errors.
    explicit HiddenPointers(std::string title) : title_(std::move(title)) {}

    // Fails if the kept handle leads to the old state, unless a hook has given it a pointer to the
    // new state too. The members have been exchanged, so `old` holds the new constructor's handle,
    // and `next` the kept one.
    void check(const Holder& old, const Holder& next);

    bool is_exhausted() const noexcept { return budget_.is_spent(); }

private:
    struct Budget {
        bool is_spent() const noexcept { return blocks == 0 || bytes == 0; }

        std::size_t blocks = 256;
        std::size_t bytes = 1 << 20;
    };

    struct Pointer {
        // The offset of a pointer in the member, then of a pointer in the block that it leads to,
        // and so on up to this pointer.
        std::vector<std::size_t> path;
        std::uintptr_t address;
        std::uintptr_t target;
    };

    static std::vector<Pointer> pointers_to(linker::Extent state, linker::Extent member,
                                            Budget& budget);

    [[noreturn]] void refuse(bool is_to_itself) const;

    std::string title_;
    Budget budget_;
};

} // namespace tenon::core
