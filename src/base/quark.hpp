// Interns names. A quark is a small nonzero number that stands for one string in this process.
#pragma once

#include <string>
#include <string_view>

#include <tenon/quark.h>

#include "base/counted.hpp"
#include "base/hash_index.hpp"

namespace tenon::core {

struct Interned : Named {
    Interned(std::string_view text, tn_quark number) : Named(text), quark(number) {}

    tn_quark quark;
};

// This table is initialised at compile time, so a look-up need not check that it exists.
extern TN_HIDDEN constinit Immortal<HashIndex<const Interned>> interned_by_text;

// Returns the quark for `text`, or zero if the text has never been interned.
TN_INLINE tn_quark find_quark(std::string_view text) noexcept {
    const Interned* const found = find_named(interned_by_text.value, text);
    return found ? found->quark : 0;
}

tn_quark intern(std::string_view text);

// Returns the quark's text, which lasts as long as the process, or an empty string if the quark is
// unknown.
const std::string& text_of(tn_quark quark) noexcept;

// The base class of HashIndex nodes that are found by quark, the number of an interned name. Quarks
// are consecutive numbers, so a quark serves as its own hash.
struct Keyed {
    const std::string& name() const noexcept { return text_of(quark()); }
    tn_quark quark() const noexcept { return static_cast<tn_quark>(hash); }

    std::size_t hash = 0;
};

template <class Node>
TN_INLINE Node* find_keyed(const HashIndex<Node>& index, std::size_t quark) noexcept {
    return index.find(quark, [](const Keyed&) { return true; });
}

} // namespace tenon::core
