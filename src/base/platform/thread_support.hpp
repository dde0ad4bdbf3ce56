// What a thread's call stack needs from the system.
#pragma once

#include <cstddef>

namespace tenon::core {

// Zeroed address space that costs memory only where it is touched. Never returned.
void* reserve_pages(std::size_t bytes);

// Calls a function as threads exit, after their thread_local objects have been destroyed.
class ThreadExitHook {
public:
    explicit ThreadExitHook(void (*function)(void*));

    // For the calling thread. The hook may be armed again while the thread exits.
    void arm(void* argument) const;

private:
    unsigned key_ = 0;
};

} // namespace tenon::core
