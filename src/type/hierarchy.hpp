// Questions about types, answered from their definitions alone. So they neither build a class nor
// load a plugin, and they work for types whose plugins have only been scanned.
#pragma once

#include <optional>

#include "type/registry.hpp"

namespace tenon::core {

// Returns the type's latest definition. Fails if the type has never been loaded or found by a scan.
std::shared_ptr<const Definition> definition_of(const tn_type& type);

// Returns whether the type is called `base`, descends from it or implements it. An interface also
// is whatever its prerequisites are.
bool type_is(const tn_type& type, tn_quark base);

// These list the types that are loaded or known from a scan, sorted by name. list_types() gives all
// types or, with `base`, that type and its descendants, or that interface's implementers.
// list_types_of() gives the types of one plugin.
std::vector<const tn_type*> list_types(const Registry& registry, std::optional<tn_quark> base,
                                       bool with_abstract);
std::vector<const tn_type*> list_types_of(const Registry& registry, std::string_view plugin);

} // namespace tenon::core
