// Provides the memory and the exit hook that each thread's record of running calls needs.
#pragma once

#include <cstddef>
#include <pthread.h>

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

// Calls a function at the end of a scope, even if a longjmp leaves that scope. On a fibre's stack
// it ignores jumps, because there a longjmp may only be a switch to another fibre.
class OnAnyExit {
public:
    OnAnyExit(void (*function)(void*), void* argument) noexcept;
    OnAnyExit(const OnAnyExit&) = delete;
    OnAnyExit& operator=(const OnAnyExit&) = delete;
    ~OnAnyExit();

private:
    // glibc finds out from this record's address whether a jump passes it.
    _pthread_cleanup_buffer record_{};
};

} // namespace tenon::core
