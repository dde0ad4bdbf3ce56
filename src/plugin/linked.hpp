// Plugins that are linked into the program. They have no file to read a manifest from, so their
// static initialisers hand the manifest's records over instead.
#pragma once

#include <string_view>
#include <vector>

#include "lifetime/module.hpp"

namespace tenon::core {

// Returns the module of each plugin that is linked into the program, in the order in which they
// registered. The list only ever grows.
std::vector<const Module*> linked_modules();

// Returns linked_modules().size(), without taking a lock.
std::size_t count_linked_modules() noexcept;

std::vector<std::string_view> manifest_notes_of(const Module& linked);

} // namespace tenon::core
