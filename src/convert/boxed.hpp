// A box wraps a value that Tenon cannot look into, with the functions that copy and free it.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <tenon/object.h>

#include "base/platform/linker.hpp"

namespace tenon::core {

// Returns the name of the type of the box's contents, and its deep layout, which may be zero.
std::pair<std::string_view, std::uint64_t> name_and_deep_layout(const tn_object& box);

// Returns whether the box's contents are of the type called `name`, or of a type derived from it.
// Fails if the object is not a box.
bool is_box_of(const tn_object* box, std::string_view name);

// Returns an address in each binary that has made or opened boxes called `name`, with that binary's
// deep layout. forget_user_of_boxes() forgets the binary that is mapped at `code`.
std::vector<std::pair<std::uintptr_t, std::uint64_t>> users_of_boxes(std::string_view name);
void forget_user_of_boxes(linker::Extent code) noexcept;

} // namespace tenon::core
