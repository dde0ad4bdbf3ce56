// The shell's commands.
#pragma once

#include "cli/session.hpp"

namespace tenon::cli {

// Until the input or the session ends. Gives 1 if a script has failed, and else 0.
int run_shell(Session& session, bool watches_plugins);

} // namespace tenon::cli
