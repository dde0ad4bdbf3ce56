#include "base/platform/thread_support.hpp"

#include <cerrno>
#include <cstdint>

#include <pthread.h>
#include <sys/mman.h>

#include "base/failure.hpp"

// glibc's longjmp runs the records of this old interface, which it exports but no longer declares.
// NOLINTBEGIN(*-reserved-identifier, *-naming)
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer*, void (*)(void*), void*) noexcept;
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer*, int execute) noexcept;
// NOLINTEND(*-reserved-identifier, *-naming)

namespace tenon::core {
namespace {

bool is_on_threads_own_stack(const void* address) noexcept {
    static constinit thread_local struct {
        void* lowest;
        std::size_t size;
    } stack{};
    if (pthread_attr_t attributes; !stack.lowest) {
        if (pthread_getattr_np(pthread_self(), &attributes) != 0) return true;
        pthread_attr_getstack(&attributes, &stack.lowest, &stack.size);
        pthread_attr_destroy(&attributes);
    }
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(stack.lowest) <
           stack.size;
}

} // namespace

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

OnAnyExit::OnAnyExit(void (*function)(void*), void* argument) noexcept {
    _pthread_cleanup_push(&record_, function, argument);
    if (!is_on_threads_own_stack(&record_)) _pthread_cleanup_pop(&record_, 0);
}

// Another fibre may have added records since. Pushing one more shows the head of the thread's list,
// so that this record can be taken out wherever it is.
OnAnyExit::~OnAnyExit() {
    _pthread_cleanup_buffer head{};
    _pthread_cleanup_push(&head, nullptr, nullptr);
    for (_pthread_cleanup_buffer* each = &head; each; each = each->__prev)
        if (each->__prev == &record_) each->__prev = record_.__prev;
    _pthread_cleanup_pop(&head, 0);
    record_.__routine(record_.__arg);
}

} // namespace tenon::core
