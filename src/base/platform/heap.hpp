// Follows what may be pointers through this process's own memory. The kernel does the reading, so a
// wrong guess at an address does no harm, and neither does another thread that is writing there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <sys/uio.h>
#include <unistd.h>

namespace tenon::core {

// Returns how many bytes it has copied, which is less than `size` if a page cannot be read.
inline std::size_t read_memory(void* to, std::uintptr_t from, std::size_t size) noexcept {
    const iovec here{to, size};
    const iovec there{reinterpret_cast<void*>(from), size}; // NOLINT(*-int-to-ptr)
    return static_cast<std::size_t>(
        std::max<ssize_t>(process_vm_readv(getpid(), &here, 1, &there, 1, 0), 0));
}

// Returns the aligned words from `begin` up to `end`, or as many of them as can be read.
inline std::vector<std::uintptr_t> words_in(std::uintptr_t begin, std::uintptr_t end) {
    constexpr std::size_t word = sizeof(std::uintptr_t);
    begin -= begin % word;
    std::vector<std::uintptr_t> words((end - begin) / word);
    words.resize(read_memory(words.data(), begin, words.size() * word) / word);
    return words;
}

// A library may put a word of its own before what it uses of a block, as SQLite and Lua do.
constexpr std::uintptr_t start_of_block(std::uintptr_t address) noexcept {
    return address - address % 16;
}

// Returns false for a number that cannot point to a struct, without a system call.
constexpr bool may_be_pointer(std::uintptr_t word) noexcept {
    return word % sizeof word == 0 && word >> 16 != 0 && word >> 48 == 0;
}

// Returns the size of the block from malloc that seems to start at `block`, or zero if there is
// none of at most 1 MiB. glibc keeps the size before the block, and marks it as in use in the next
// one.
inline std::size_t size_of_block(std::uintptr_t block) noexcept {
    std::size_t size = 0;
    read_memory(&size, block - sizeof size, sizeof size);
    size &= ~std::size_t{7};
    if (size < 32 || size > 1 << 20 || size % 16 != 0) return 0;
    std::size_t next = 0;
    read_memory(&next, block + size - sizeof next, sizeof next);
    return next & 1 ? size - sizeof size : 0;
}

} // namespace tenon::core
