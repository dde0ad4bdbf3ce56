// Gives unused memory back to the system.
#pragma once

#include <cstdint>
#include <span>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tenon::core {

// glibc keeps freed blocks that lie below others, so the process would stay at its largest size.
// This takes time in proportion to the free memory, and holds up other threads' allocations.
inline void give_back_free_memory() noexcept { malloc_trim(0); }

// Gives back the pages that lie wholly within `unused`. They stay mapped, and then hold zeros.
inline void give_back_pages(std::span<char> unused) noexcept {
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(unused.data()) % page;
    if (unused.size() >= skipped + page)
        madvise(unused.data() + skipped, (unused.size() - skipped) / page * page, MADV_DONTNEED);
}

} // namespace tenon::core
