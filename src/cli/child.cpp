// The program tenon-child, in which a host runs an isolated plugin. Its arguments are the plugin's
// name and the host's process id.
#include "remote/child.hpp"

#include <cstdlib>

#include "base/bridge.hpp"
#include "cli/common/crash.hpp"

int main(int argc, char** argv) {
    tenon::cli::report_crashes(tenon::bridge::child_crash_pipe);
    return tn_bridge_serve_host(argc == 3 ? static_cast<int>(std::strtol(argv[2], nullptr, 10))
                                          : -1);
}
