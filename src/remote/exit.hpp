// Winds the library down when the process exits.
#pragma once

#include "remote/common.hpp"

namespace tenon::remote {

using ExitAction = std::function<void(Clock::time_point deadline)>;

// Has `action` run at exit, if the result still exists then. Afterwards the exit waits for requests
// that are being served, so that static objects are not destroyed under them. All of that gets two
// seconds.
std::shared_ptr<ExitAction> at_exit(ExitAction action);

} // namespace tenon::remote
