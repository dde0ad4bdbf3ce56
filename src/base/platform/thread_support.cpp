#include "base/platform/thread_support.hpp"

#include <cerrno>

#include <pthread.h>
#include <sys/mman.h>

#include "base/failure.hpp"

namespace tenon::core {

void* reserve_pages(std::size_t bytes) {
    constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages == MAP_FAILED) fail_errno("cannot reserve a thread's call records");
    return pages;
}

ThreadExitHook::ThreadExitHook(void (*function)(void*)) {
    errno = pthread_key_create(&key_, function);
    if (errno != 0) fail_errno("cannot create a thread key");
}

void ThreadExitHook::arm(void* argument) const {
    errno = pthread_setspecific(key_, argument);
    if (errno != 0) fail_errno("cannot set a thread key");
}

} // namespace tenon::core
