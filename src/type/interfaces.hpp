// The steps of building a layout that concern its interfaces' tables. build.cpp takes them in
// order.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// For a type that declares an interface: makes the table of default methods, from which each
// implementer's table is copied.
void make_default_table(const Class& of, Layout& layout);

// Gives the layout its own table for an interface, as a copy of `from`. That is the parent's table
// or the default one, or is null if the interface has neither.
tn_table& copy_table(const Class& of, Layout& layout, tn_quark interface, const tn_table* from);

// Fails unless the layout is, or is about to be, all that the table's interface requires. `beside`
// lists the other interfaces that the layout is about to get.
void check_prerequisites(const Layout& layout, const tn_table& table,
                         const std::vector<Implementation>& beside);

// Puts the type's overrides into the tables that have those methods. An inherited table that is not
// yet in `own` is copied, and added to it.
void apply_overrides(const Class& of, Layout& layout, std::vector<tn_table*>& own);

// Runs the base initialiser of the table's interface, if a type declares that interface.
void run_base_initialiser(const Class& of, Layout& layout, tn_table& table);

// Puts the implementation's methods into the table, and runs its initialiser.
void fill_table(const Class& of, Layout& layout, tn_table& table,
                const Implementation& implementation);

// Completes the layout's members with its own tables and the rest of its parent's, and lists it
// among the parent's children.
void join_hierarchy(Layout& layout, const std::vector<tn_table*>& own);

// Fails if the layout has the interface, or if it or a descendant has too many to take another.
void check_can_add(Layout& layout, tn_quark interface);

// Gives a finished table to the layout and to each descendant that lacks its interface. If this
// fails, none of them has it.
void add_to_descendants(Layout& layout, const tn_table& table);

} // namespace tenon::core
