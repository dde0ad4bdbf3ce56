// The steps of building a layout that concern its parent: its data, its members and its class
// struct. build.cpp calls them in order.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Fills in `layout` from its own definition and from all that it inherits from `parent`, which is
// null for a fundamental (root) type. Fails if the type may not derive from that parent. This runs
// none of the type's code.
void inherit(Layout& layout, const tn_type& type, Layout* parent);

// Gives the layout a copy of its parent's class struct, with any added fields zeroed.
void make_class_struct(Layout& layout, const tn_type& type);

// Runs `hooks.init` on `target`, a class struct or a tn_table, as a call on the class `of`. If that
// succeeds, `layout` will run `hooks.fini` on `target` when the layout is destroyed.
void run_initialiser(const Class& of, Layout& layout, const HookPair& hooks, void* target);

} // namespace tenon::core
