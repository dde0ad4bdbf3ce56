#include "plugin/watched_threads.hpp"

#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include <threads.h>

#include "function/started_threads.hpp"

// The constructor of libstdc++'s std::thread calls this private method to start the thread.
#define TENON_START_THREAD \
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE"

namespace tenon::core {

[[gnu::visibility("default")]] void start_std_thread(std::thread*, void**,
                                                     void (*)()) __asm__(TENON_START_THREAD);

namespace {

// A thread that starts detached, or detaches itself, could end before it has been noted. So it
// first waits for the mutex. `Result` is void* for a POSIX thread, and int for a thread of C11.
template <class Result> struct HeldThread {
    // pthread_exit() unwinds this frame, which would crash under a host that uses libc++ if the
    // frame had anything to clean up.
    static Result run(void* context) {
        const auto [function, its_argument] = begin(static_cast<HeldThread*>(context));
        return function(its_argument);
    }

    [[gnu::noinline]] static std::pair<Result (*)(void*), void*> begin(HeldThread* held) noexcept {
        const std::unique_ptr<HeldThread> self(held);
        self->mutex.lock();
        self->mutex.unlock();
        self->threads->adopt_this_thread();
        return {self->body, self->argument};
    }

    Result (*body)(void*);
    void* argument;
    SharedPtr<StartedThreads> threads;
    std::mutex mutex{};
};

// `start` calls the real function with a body and an argument, and returns zero if that has set
// `thread`.
template <class Result>
int start_noted(const pthread_t* thread, Result (*body)(void*), void* argument, bool is_detached,
                auto start) noexcept {
    const SharedPtr<StartedThreads> threads = StartedThreads::of_running_code();
    std::unique_ptr<HeldThread<Result>> held(
        threads ? new (std::nothrow) HeldThread<Result>{body, argument, threads} : nullptr);
    if (!held) return start(body, argument);
    StartedThreads::Pointers given = threads->pointers_through(argument);
    const std::lock_guard lock(held->mutex);
    if (const int error = start(HeldThread<Result>::run, held.get())) return error;
    threads->note(*thread, std::move(given));
    if (is_detached) StartedThreads::note_detached(*thread);
    std::ignore = held.release();
    return 0;
}

int watched_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                           void* (*body)(void*), void* argument) noexcept {
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes) pthread_attr_getdetachstate(attributes, &state);
    return start_noted(thread, body, argument, state != PTHREAD_CREATE_JOINABLE,
                       [&](auto* function, void* context) {
                           return pthread_create(thread, attributes, function, context);
                       });
}

// In glibc a thrd_t is a pthread_t.
int watched_thrd_create(thrd_t* thread, thrd_start_t body, void* argument) noexcept {
    return start_noted(thread, body, argument, false, [&](auto* function, void* context) {
        return thrd_create(thread, function, context);
    });
}

template <auto& Real> int watched_detach(pthread_t thread) noexcept {
    StartedThreads::note_detached(thread);
    return Real(thread);
}

// libstdc++ starts threads for Tenon and for libraries too. This is true while it does so for a
// plugin.
constinit thread_local bool is_starting_plugins_thread = false;

int watched_std_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                               void* (*body)(void*), void* argument) noexcept {
    return std::exchange(is_starting_plugins_thread, false)
               ? watched_pthread_create(thread, attributes, body, argument)
               : pthread_create(thread, attributes, body, argument);
}

// A member function gets its object as the first argument, and a std::unique_ptr by its address.
void watched_start_thread(std::thread* self, void** function, void (*unused)()) {
    is_starting_plugins_thread = true;
    start_std_thread(self, function, unused);
}

void watched_thread_detach(std::thread* self) {
    if (self->joinable()) StartedThreads::note_detached(self->native_handle());
    self->detach();
}

} // namespace

std::span<const Redirect> thread_redirects() noexcept {
    static const Redirect all[] = {{"pthread_create", watched_pthread_create},
                                   {"pthread_detach", watched_detach<pthread_detach>},
                                   {"thrd_create", watched_thrd_create},
                                   {"thrd_detach", watched_detach<thrd_detach>},
                                   {TENON_START_THREAD, watched_start_thread},
                                   {"_ZNSt6thread6detachEv", watched_thread_detach}};
    return all;
}

std::span<const Redirect> std_thread_redirects() noexcept {
    static const Redirect all[] = {{"pthread_create", watched_std_pthread_create}};
    return all;
}

} // namespace tenon::core
