// Lists what makes up the state of a type's objects: stored properties and data members.
#pragma once

#include "type/layout.hpp"

namespace tenon::core {

// A type's definition, then its parent's, and so on, as far as they are known.
using Lineage = std::vector<const Definition*>;

// Returns a built class's whole lineage.
Lineage lineage_of(const Layout& layout);

// Returns true if the type and each ancestor with data of its own are declared reloadable. An
// ancestor that is a C++ base class need not be, because its data is part of the derived class's.
// Nor need the type itself, if it has no data and `is_replaced` is false, which means that a
// reload keeps the type's own definition and replaces only code that it inherits.
bool is_reloadable(const Lineage& lineage, bool is_replaced) noexcept;

// A stored property, a data member, or a stored property together with the member that holds it.
struct StateItem {
    tn_quark name() const noexcept { return property ? property->name : member->name; }
    bool is_called(tn_quark wanted) const noexcept {
        return name() == wanted || (member && member->name == wanted);
    }
    bool is(tn_member_kind kind) const noexcept {
        return (member ? member->kind : TN_MEMBER_CARRIED) == kind;
    }

    // Returns the type of the item's value, or null if the value cannot be read.
    const Shape* shape() const noexcept { return member ? member->shape : property->shape; }

    // Each pointer to a definition is that of the type which declares the property or the member.
    const Property* property = nullptr;
    const Definition* property_type = nullptr;
    const DataMember* member = nullptr;
    const Definition* member_type = nullptr;
};

// Returns the items, with an ancestor's before a derived type's. Fresh members are among them.
std::vector<StateItem> state_items(const Lineage& lineage);

// Returns whether the lineage lets a value called `name` be lost.
bool drops(const Lineage& lineage, tn_quark name) noexcept;

// Returns whether `item`, which belongs to `lineage`, is declared to have been called `old_name`.
bool was_called(const Lineage& lineage, const StateItem& item, tn_quark old_name) noexcept;

} // namespace tenon::core
