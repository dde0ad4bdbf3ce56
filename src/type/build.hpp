// Building a class: making its layout, after those of the types that it inherits from, and running
// its initialisers. That happens at the class's first use. Call these inside the class's gate.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

TN_SLOW Layout& build_once(Class& of);

// Returns the class's layout, which it builds if no thread has done so yet.
inline Layout& build(Class& of) { return TN_LIKELY(of.peek()) ? of.layout() : build_once(of); }

// Adds the one interface that `added` implements to the class and its descendants. The code of
// `added` belongs to `author`.
void add_interface(Class& of, std::shared_ptr<const Definition> added, const Owner& author);

// An interface that was added to a class after it had been built.
struct Addition {
    std::shared_ptr<const Definition> definition;
    bool is_by_host;
};
std::vector<Addition> additions_to(Layout& layout);

// Returns the layouts whose code `layout` inherits: its parent, and those of its interfaces that
// have default code or signals.
std::vector<Layout*> bases_with_code(Layout& layout);

} // namespace tenon::core
