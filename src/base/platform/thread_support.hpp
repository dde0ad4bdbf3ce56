// Provides the memory and the exit hook that each thread's record of running calls needs.
#pragma once

#include <cstddef>

namespace tenon::core {

// Reserves zeroed address space, which costs memory only where it is touched and is never freed.
void* reserve_pages(std::size_t bytes);

// Calls a function as threads exit, after their thread_local objects have been destroyed.
class ThreadExitHook {
public:
    explicit ThreadExitHook(void (*function)(void*));

    // Arranges for the constructor's `function` to be called with `argument` when the calling
    // thread exits. The hook may be armed again while the thread is exiting.
    void arm(void* argument) const;

private:
    unsigned key_ = 0;
};

} // namespace tenon::core
