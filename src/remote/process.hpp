// Starts the child processes of isolated plugins, and finds out how they end.
#pragma once

#include "remote/common.hpp"

namespace tenon::remote {

// Returns the launcher of one plugin's processes. `timeout` limits each request to them.
bridge::Launcher make_launcher(tn_runtime& runtime, Clock::duration timeout);

} // namespace tenon::remote
