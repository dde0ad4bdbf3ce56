// Makes functions whose code is this library's.
#pragma once

#include "remote/common.hpp"

namespace tenon::remote {

// Returns a function void(). Unlike a tenon::Function, it is never tied to an object whose call
// happens to be running on this thread. `body` must not throw.
Value make_action(std::function<void()> body);

} // namespace tenon::remote
