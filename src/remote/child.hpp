// The entry point of the program tenon-child. It is private to that program.
#pragma once

#include <tenon/error.h>

// Serves the host whose process id is `host`, until that closes the connection. Returns the exit
// status.
extern "C" TN_API int tn_bridge_serve_host(int host) noexcept;
