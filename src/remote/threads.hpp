// Starts the library's own threads, and measures a thread's stack.
#pragma once

#include <functional>

namespace tenon::remote {

// Runs `body` on a detached thread, which leaves the process's signals to other threads.
void start_thread(const char* name, std::function<void()> body);

// Returns true if the calling thread has less than `bytes` of its stack left. It cannot tell on a
// fibre's stack, and returns false there.
bool is_stack_short_of(std::size_t bytes) noexcept;

} // namespace tenon::remote
