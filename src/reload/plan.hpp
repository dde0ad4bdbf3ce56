// What a reload does with the objects of one type. This is the one place that decides whether they
// move to the new code, and what becomes of each stored property.
//
// A plan is made from definitions alone, and runs no code. So the same plan serves to compare two
// manifests, to refuse a file before it is loaded, and to move the objects.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "type/layout.hpp"

namespace tenon::core {

// A type's definition, then its parent's, and so on, as far as they are known. An ancestor that is
// left out is assumed not to keep the objects from moving.
using Lineage = std::vector<const Definition*>;

using DefinitionsByName = std::unordered_map<std::string_view, const Definition*>;

DefinitionsByName index_by_name(const Definitions& definitions);

// Follows a type's parents for as long as they are among `definitions`.
Lineage lineage_within(const Definition& type, const DefinitionsByName& definitions);

// Returns a built class's whole lineage.
Lineage lineage_of(const Layout& layout);

struct TypePlan {
    // Pairs a stored property of the old code, `from`, with the new code's property of the same
    // name, `to`, which is null if there is none.
    struct StoredProperty {
        // Returns true if `to` is a writable property of the same shape, and not a link, so that
        // the reload can copy the value. Otherwise only a restore hook can carry the value over.
        bool is_copied() const noexcept;

        const Property* from;
        const Property* to;
    };

    TypePlan(const Lineage& old, const Lineage& next);

    // Fails if the objects would move, and the value of a stored property would be lost.
    void check_nothing_is_lost() const;

    std::string_view type;

    // True if the objects get new states and run the new code. If false, they stay on the old code
    // for good.
    bool moves;

    bool saves;    // The old code has a save hook.
    bool restores; // The new code has a restore hook.

    bool next_has_hooks; // The new code has a start, stop or restore hook.

    // These are the old code's stored properties, with an ancestor's before a derived type's.
    std::vector<StoredProperty> stored;
};

} // namespace tenon::core
