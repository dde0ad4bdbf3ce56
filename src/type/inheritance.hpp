// The steps of building a layout that concern its parent: its data, its members and its class
// struct. build.cpp takes them in order.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Joins the layout's definition with `parent`, which is null for a fundamental type. Fails if the
// type may not derive from it. This runs none of the type's code.
void inherit(Layout& layout, const tn_type& type, Layout* parent);

// Gives the layout a copy of its parent's class struct, with any added fields zeroed.
void make_class_struct(Layout& layout, const tn_type& type);

// Runs an initialiser on `target`, inside the class's gate. If that succeeds, the layout will run
// the finaliser when it is destroyed.
void run_initialiser(const Class& of, Layout& layout, const HookPair& hooks, void* target);

} // namespace tenon::core
