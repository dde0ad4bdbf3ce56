// The shell's commands.
#pragma once

#include "cli/session.hpp"

namespace tenon::cli {

// Until the input or the session ends. Gives a status other than 0 for a script that was cut off.
int run_shell(Session& session, bool watches_plugins);

} // namespace tenon::cli
