// The checks that refuse a reload because the new code would break something that is in use.
#pragma once

#include "plugin/plugin.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Fails if the new file's manifest alone shows that the reload must be refused, so that none of its
// code need run. `together` lists all the plugins of the reload.
void check_manifest(tn_plugin& plugin, const Manifest& next,
                    const std::vector<tn_plugin*>& together);

// Fails if the new code could not open a box that the generation `old` has made, or would disagree
// about a boxed type with code outside `departing`. The gates must be closed.
void check_boxes(const Generation& old, const Manifest& next,
                 const std::vector<linker::Extent>& departing);

// Fails unless `next` has the same ancestors as the class.
void check_ancestors(const Class& of, const Layout& next);

// Fails unless `next` has the class's ancestors, and every method that its callers have bound.
// Callers whose code lies in `departing` are going away, and do not count. Returns the slots that
// the bindings would get.
std::vector<Bindings::Replacement> check_bindings(Class& of, const Layout& next,
                                                  const std::vector<linker::Extent>& departing);

// Fails if a function that the object's code has made may still point into its present state.
void check_no_closures(const Object& object);

// Fails if one of the objects has a value in a C field that is small enough to pass for padding,
// and that neither version lists.
void check_unlisted_bytes(std::span<Object* const> objects, const Layout& old, const Layout& next);

// Fails if the new layout `next` drops or changes a link of the object that is set, or declares a
// member with the name of a member that was added to this object alone.
void check_tree_members(const Object& object, const Layout& next);

} // namespace tenon::core
