#include "cli/app/main_signals.hpp"

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <ctime>
#include <string_view>

#include <unistd.h>

namespace tenon::cli {
namespace {

using namespace std::chrono_literals;

// The signal handler may use only these variables, and functions that are async-signal-safe.
constinit std::atomic<pid_t> deferring_process = 0;
constinit std::atomic<std::chrono::steady_clock::time_point> deferred_at{};
constinit std::atomic<int> deferred_number = 0;
// Each timer sends its own signal again, since a plugin may have taken over the other signal.
constinit timer_t interrupt_timer{};
constinit timer_t terminate_timer{};

timer_t& timer_for(int number) noexcept {
    return number == SIGINT ? interrupt_timer : terminate_timer;
}

void write_from_handler(std::string_view text) noexcept {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void die_of(int number) noexcept {
    std::signal(number, SIG_DFL);
    std::raise(number);
}

// A second signal within 500 ms counts as the same request, as in Session::end_on_signals().
void on_deferred_signal(int number, siginfo_t* info, void*) {
    const int saved = errno;
    const bool is_deferring = deferring_process == getpid(); // It is false in a forked child.
    const auto now = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point first{};
    if (info->si_code == SI_TIMER && deferred_number != 0) {
        if (is_deferring) {
            write_from_handler("tenon: main has not returned, so no stop hook has run\n");
            die_of(number);
        }
    } else if (is_deferring && deferred_at.compare_exchange_strong(first, now)) {
        deferred_number = number;
        const itimerspec limit{.it_interval = {}, .it_value = {.tv_sec = 5, .tv_nsec = 0}};
        timer_settime(timer_for(number), 0, &limit, nullptr);
        write_from_handler("waiting up to 5 s for main to return; signal again to end now\n");
    } else if (now - deferred_at.load() > 500ms) {
        die_of(number);
    }
    errno = saved;
}

} // namespace

void defer_signals() {
    deferring_process = getpid();
    for (const int number : {SIGINT, SIGTERM}) {
        // Leave a signal alone if it is ignored, or if a plugin handles it.
        struct sigaction action{};
        if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
        sigevent event{};
        event.sigev_notify = SIGEV_SIGNAL;
        event.sigev_signo = number;
        if (timer_create(CLOCK_MONOTONIC, &event, &timer_for(number)) != 0) continue;
        action.sa_sigaction = on_deferred_signal;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        sigaction(number, &action, nullptr);
    }
}

int deferred_signal() noexcept { return deferred_number; }

// The handler stays installed, because a plugin may have replaced it and will put it back later.
void stop_deferring_signals() noexcept {
    deferring_process = 0;
    const itimerspec disarmed{};
    if (const int number = deferred_number) timer_settime(timer_for(number), 0, &disarmed, nullptr);
}

} // namespace tenon::cli
