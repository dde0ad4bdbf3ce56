// Substitutes for the functions by which a plugin could lose a file's data in a reload. Each asks
// FileProtection, and otherwise passes the call on.
#pragma once

#include <span>

#include "base/platform/mapped_library.hpp"

namespace tenon::core {

std::span<const Redirect> opening_redirects() noexcept;
std::span<const Redirect> closing_redirects() noexcept;

// These are for the functions that remove a file, replace it or cut it short, and for those that
// make a temporary one.
std::span<const Redirect> removing_redirects() noexcept;

// These are for std::filesystem::remove_all(). They call libstdc++, so they are not for that
// library.
std::span<const Redirect> tree_redirects() noexcept;

} // namespace tenon::core
