// The steps of building a layout that concern its interfaces. A table holds the methods that one
// class has for one interface. build.cpp calls these functions in order; `of` is always the class
// whose `layout` is being built.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// For a type that declares an interface: makes the table of default methods, from which each
// implementer's table is copied.
void make_default_table(const Class& of, Layout& layout);

// Gives the layout its own table of methods for `interface`, as a copy of `from`, and returns it.
// `from` is the parent's table or the interface's table of default methods. If it is null, the new
// table is empty.
tn_table& copy_table(const Class& of, Layout& layout, tn_quark interface, const tn_table* from);

// Fails unless the layout's type has every prerequisite of the interface that `table` is for. A
// prerequisite may be the type itself, an ancestor, an interface that the type already has, or an
// interface in `beside`, which lists those that it is about to get.
void check_prerequisites(const Layout& layout, const tn_table& table,
                         const std::vector<Implementation>& beside);

// Puts each of the type's overriding methods into every interface table that inherits a method of
// that name. `own` lists the tables that belong to this layout. Any other table is shared with the
// parent and must not change, so it is first copied, and the copy is added to `own`. Fails if an
// override matches no inherited method.
void apply_overrides(const Class& of, Layout& layout, std::vector<tn_table*>& own);

// Gives the layout the signals of the interfaces that it inherits and of those in `own`, and then
// the type's own handlers, which may replace the interfaces' default handlers.
void complete_signals(Layout& layout, const std::vector<tn_table*>& own);

// Runs the interface's TN_MEMBER_BASE_INIT hook on `table`. Does nothing if no type declares the
// interface, since there is then no hook.
void run_base_initialiser(const Class& of, Layout& layout, tn_table& table);

// Puts the methods of `implementation` into `table`, and then runs the implementation's
// TN_MEMBER_TABLE_INIT hook on the table.
void fill_table(const Class& of, Layout& layout, tn_table& table,
                const Implementation& implementation);

// Finishes the layout. Indexes the methods of the interface tables in `own`, and those of the
// parent's tables for all other interfaces. Then adds the layout to its parent's list of children.
void join_hierarchy(Layout& layout, const std::vector<tn_table*>& own);

// Checks that `interface` can be added to a finished layout. Fails if the layout already has it, or
// if the layout or a descendant would have too many interfaces.
void check_can_add(Layout& layout, tn_quark interface);

// Adds the interface whose methods are in `table` to the layout, and to each descendant that lacks
// that interface. If this fails, no layout is changed.
void add_to_descendants(Layout& layout, const tn_table& table);

} // namespace tenon::core
