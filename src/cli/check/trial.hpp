// Runs in the child process of `tenon check`: loads a plugin, creates an object of each type, runs
// the user's script, and then reloads and unloads the plugin.
#pragma once

#include <set>
#include <string>

#include <tenon/error.h>

namespace tenon::cli {

struct CheckOptions {
    std::string plugin;
    std::string script; // This is a file of shell commands, or empty.
    double timeout;     // Each step, such as creating one object, may take this many seconds.
};

// The child sends messages to its parent through a pipe. A message consists of one of these
// letters, a text, a NUL, a second text and another NUL.
enum class Message : char {
    // The child begins a step, such as "loading", which the first text names. The second text names
    // the type being tested, if any.
    Step = 's',
    // The child has found a hazard. The first text describes it, and the second gives its remedy.
    Finding = 'f',
    // The first text is a note for the user, and not a hazard.
    Remark = 'r',
    // The trial has reached its end.
    Done = 'd'
};

// Returns advice for a plugin that failed to load with `code`.
const char* remedy_for_load(tn_status code);

// Tries the plugin, and writes each Message to `descriptor`. `skipped` has the names of types not
// to create, and the script's name if that is not to be run.
void try_plugin(const CheckOptions& options, const std::set<std::string>& skipped, int descriptor);

} // namespace tenon::cli
