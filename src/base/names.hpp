// Hashes and compares names, inline and a word at a time. std::hash and memcmp would each cost as
// much as all the rest of calling a method by name.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include <tenon/detail/compiler.h>

namespace tenon::core {

// Splits a name of `size` bytes into machine words, and calls `visit(word)` for each. `word` is a
// function: given a pointer to any name of this size, it loads that word of the name. The words may
// overlap. They cover every byte and read nothing past the end.
template <class Visit> TN_INLINE void for_each_word(std::size_t size, Visit visit) noexcept {
    const auto load = [](auto word, const char* from) -> std::uint64_t {
        std::memcpy(&word, from, sizeof word);
        return word;
    };
    if (size >= 8) {
        for (std::size_t at = 0; at + 8 < size; at += 8)
            visit([&](const char* name) { return load(std::uint64_t{}, name + at); });
        visit([&](const char* name) { return load(std::uint64_t{}, name + size - 8); });
    } else if (size >= 4) {
        visit([&](const char* name) {
            return load(std::uint32_t{}, name) << 32 | load(std::uint32_t{}, name + size - 4);
        });
    } else if (size > 0) {
        visit([&](const char* name) {
            const std::uint8_t byte = 0;
            return load(byte, name) << 24 | load(byte, name + size / 2) << 16 |
                   load(byte, name + size - 1) << 8;
        });
    }
}

TN_INLINE std::size_t hash_name(std::string_view name) noexcept {
    std::uint64_t hash = name.size();
    for_each_word(name.size(), [&](auto word) __attribute__((always_inline)) {
        // Combine both halves of the product, so that every byte affects the low bits, by which
        // hash tables are indexed.
        const __uint128_t product = __uint128_t{hash ^ word(name.data())} * 0x9e3779b97f4a7c15;
        hash = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    });
    return hash;
}

TN_INLINE bool same_name(std::string_view a, std::string_view b) noexcept {
    if (a.size() != b.size()) return false;
    std::uint64_t differences = 0;
    for_each_word(a.size(), [&](auto word) __attribute__((always_inline)) {
        differences |= word(a.data()) ^ word(b.data());
    });
    return differences == 0;
}

} // namespace tenon::core
