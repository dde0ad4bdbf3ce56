#include "base/platform/signal_trap.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include <unistd.h>

#include "base/failure.hpp"
#include "base/platform/scheduler.hpp"

namespace tenon::core::signal_trap {
namespace {

struct Trap {
    std::atomic<std::uint64_t> count;
    struct sigaction replaced;
};

constinit std::array<Trap, NSIG> traps{};
constinit std::atomic<const EventFd*> trap_event = nullptr;

Trap& trap_for(int signal) noexcept { return traps[static_cast<std::size_t>(signal)]; }

void on_signal(int signal) {
    const int saved = errno;
    if (scheduler::has_lost_threads()) {
        // This is a forked child, which lacks the thread that waits for `trap_event`. Restore the
        // signal's previous action, and raise the signal again.
        clear(signal);
        raise(signal);
    } else {
        ++trap_for(signal).count;
        trap_event.load()->set();
    }
    errno = saved;
}

} // namespace

void set(int signal, const EventFd& event) {
    if (std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGFPE, SIGILL}, signal) > 0)
        fail(TN_INVALID_ARGUMENT, "signal {} reports a fault, and cannot wait for a queue", signal);
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    trap_event = &event;
    const bool exists = signal > 0 && signal < NSIG;
    if (exists) take(signal);
    if (!exists || sigaction(signal, &action, &trap_for(signal).replaced) != 0)
        fail(TN_INVALID_ARGUMENT, "{} is not a signal that can be caught", signal);
}

void clear(int signal) noexcept { sigaction(signal, &trap_for(signal).replaced, nullptr); }

void send(int signal) noexcept { kill(getpid(), signal); }

std::uint64_t take(int signal) noexcept { return trap_for(signal).count.exchange(0); }

} // namespace tenon::core::signal_trap
