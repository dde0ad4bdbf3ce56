// The checks that refuse a reload because the new code would break something that is in use.
#pragma once

#include "plugin/plugin.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Refuses what the new file's manifest already shows, before any of its code has run.
void check_manifest(tn_plugin& plugin, const Manifest& next);

// Fails if another binary's type inherits the old code, or the host has added an interface to one
// of its types.
void check_not_extended(const Owner& old);

// Fails unless `next` has the class's ancestors, and every method that its callers have bound.
// Returns the slots that the bindings would get.
std::vector<Bindings::Replacement> check_bindings(Class& of, const Layout& next);

// Fails if a function that the object's code has made may still point into its present state.
void check_no_closures(const Object& object);

// Fails if `next` drops or changes a signal or method of the object that is connected, or a link
// that is set, or takes the name of a member that has been added to the object.
void check_object_fits(const Object& object, const Layout& next);

} // namespace tenon::core
