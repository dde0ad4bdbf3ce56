// Questions about types, answered from their definitions alone. So they neither build a class nor
// load a plugin, and they work for types that are only in the catalogue.
#pragma once

#include <optional>

#include "type/registry.hpp"

namespace tenon::core {

// Fails if the type has never been loaded or offered.
std::shared_ptr<const Definition> definition_of(const tn_type& type);

// Returns whether the type or an ancestor has that name, or implements an interface of that name.
bool type_is(const tn_type& type, tn_quark base);

// These two return types that are loaded or in the catalogue, sorted by name.
std::vector<const tn_type*> list_types(const Registry& registry, std::optional<tn_quark> base,
                                       bool with_abstract);
std::vector<const tn_type*> list_types_of(const Registry& registry, std::string_view plugin);

} // namespace tenon::core
