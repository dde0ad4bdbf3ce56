// Implements the interactive shell of `tenon shell`, `tenon attach` and `tenon run --shell`.
#pragma once

#include "cli/common/session.hpp"

namespace tenon::cli {

// Executes commands until the input or the session ends. Returns 1 if a command in a script fails,
// 128 plus the signal's number if a signal stops a script, and otherwise 0.
int run_shell(Session& session, bool watches_plugins);

// Executes one line as the shell does, and throws if that fails.
void run_line(Session& session, const std::string& line);

// Runs `tenon attach`, and returns the exit status.
int attach(const std::string& address, const RemoteOptions& options);

// Runs `tenon shell` in a new session, and returns the exit status.
int shell();

} // namespace tenon::cli
