// A private copy calls Tenon's versions of the functions that open a file or detach a thread, so
// that a reload knows of them. Each version passes the call on.
#pragma once

#include <string>
#include <string_view>

namespace tenon::core {

// Returns the name of Tenon's version of an imported function, or an empty string if it has none.
std::string watched_version_of(std::string_view import);

} // namespace tenon::core
