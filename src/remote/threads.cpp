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

} // namespace tenon::remote
