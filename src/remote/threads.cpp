#include "remote/threads.hpp"

#include <csignal>
#include <thread>

#include <kj/common.h>

namespace tenon::remote {

void start_thread(const char* name, std::function<void()> body) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, SIGPROF})
        sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    KJ_DEFER(pthread_sigmask(SIG_SETMASK, &before, nullptr));
    std::thread([name, run = std::move(body)] {
        pthread_setname_np(pthread_self(), name);
        run();
    }).detach();
}

bool is_stack_short_of(std::size_t bytes) noexcept {
    static constinit thread_local void* lowest = nullptr;
    if (pthread_attr_t attributes;
        !lowest && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        std::size_t size = 0;
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
               reinterpret_cast<std::uintptr_t>(lowest) <
           bytes;
}

} // namespace tenon::remote
