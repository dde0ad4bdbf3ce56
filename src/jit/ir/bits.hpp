// Provides the bit sets in which the JIT keeps sets of variables.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "base/limits.hpp"

namespace tenon::jit {

// Stores a set of small integers in an array or a vector of 64-bit words.
template <class Words> struct Bits {
    bool has(std::size_t item) const noexcept { return (words[item / 64] >> item % 64 & 1) != 0; }
    void add(std::size_t item) noexcept { words[item / 64] |= std::uint64_t{1} << item % 64; }
    void remove(std::size_t item) noexcept { words[item / 64] &= ~(std::uint64_t{1} << item % 64); }

    // Adds every item of `other`, which must not have more words than this set. Returns true if any
    // item was new.
    template <class Other> bool add_all(const Bits<Other>& other) noexcept {
        std::uint64_t added = 0;
        for (std::size_t i = 0; i < other.words.size(); ++i) {
            added |= other.words[i] & ~words[i];
            words[i] |= other.words[i];
        }
        return added != 0;
    }

    // Visits the items in ascending order. `visit` may add or remove the item that it is given.
    template <class Visit> void each(Visit visit) const { each_not_in(nullptr, visit); }
    template <class Visit> void each_not_in(const Bits& other, Visit visit) const {
        each_not_in(other.words.data(), visit);
    }

    Words words{};

private:
    template <class Visit> void each_not_in(const std::uint64_t* other, Visit visit) const {
        for (std::size_t i = 0; i < words.size(); ++i)
            for (std::uint64_t word = words[i] & ~(other ? other[i] : 0); word; word &= word - 1)
                visit(static_cast<std::uint32_t>(i * 64) +
                      static_cast<std::uint32_t>(std::countr_zero(word)));
    }
};

using GlobalSet = Bits<std::array<std::uint64_t, core::limits::jit_globals / 64>>;
using VariableSet = Bits<std::vector<std::uint64_t>>;

} // namespace tenon::jit
