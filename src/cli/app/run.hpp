// Implements `tenon run`, which builds the objects that an app file describes and runs them.
#pragma once

#include <tenon/remote.hpp>

#include "cli/common/words.hpp"

namespace tenon::cli {

struct RunOptions {
    Words settings; // Each setting has the form OBJECT.PROPERTY=VALUE.
    bool watch = false;
    bool shell = false;

    // Unless `listen` is empty, the app serves there. The other fields are those of ServerOptions.
    std::string listen;
    std::string root;
    TlsFiles tls;
    bool allow_code = false;

    bool concurrent = false; // If true, requests do not wait for the main queue.
};

// Runs the app file at `path`, and returns the exit status.
int run(const std::string& path, const RunOptions& options);

} // namespace tenon::cli
