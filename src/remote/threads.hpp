// Starts the library's own threads.
#pragma once

#include <functional>

namespace tenon::remote {

// Runs `body` on a detached thread, which leaves the process's signals to other threads.
void start_thread(const char* name, std::function<void()> body);

} // namespace tenon::remote
