// Sets of small numbers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace tenon::jit {

// The other set of an operation may be shorter than this one, but not longer.
template <class Words> struct Bits {
    bool has(std::size_t item) const noexcept { return (words[item / 64] >> item % 64 & 1) != 0; }
    void add(std::size_t item) noexcept { words[item / 64] |= std::uint64_t{1} << item % 64; }
    void remove(std::size_t item) noexcept { words[item / 64] &= ~(std::uint64_t{1} << item % 64); }

    // True if it grew.
    template <class Other> bool add_all(const Bits<Other>& other) noexcept {
        std::uint64_t added = 0;
        for (std::size_t i = 0; i < other.words.size(); ++i) {
            added |= other.words[i] & ~words[i];
            words[i] |= other.words[i];
        }
        return added != 0;
    }

    // In order. `visit` may add or remove the item that it is given.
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

using GlobalSet = Bits<std::array<std::uint64_t, 4>>;
using VariableSet = Bits<std::vector<std::uint64_t>>;

} // namespace tenon::jit
