#include "cli/common/crash.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <tuple>

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <unistd.h>

#include <tenon/call.h>

namespace tenon::cli {
namespace {

constinit int report_descriptor = STDERR_FILENO;
constinit std::array<struct sigaction, NSIG> earlier_actions{};

// A thread that a plugin has started itself is in no call, so look for a plugin's code on its
// stack.
const char* plugin_file_on_stack() noexcept {
    std::array<char, 32> copies{};
    std::ignore = std::snprintf(copies.data(), copies.size(), "/tenon-%u/", geteuid());
    std::array<void*, 64> addresses{};
    const int count = backtrace(addresses.data(), addresses.size());
    for (int i = 0; i < count; ++i) {
        Dl_info library;
        if (dladdr(addresses[static_cast<std::size_t>(i)], &library) &&
            std::strstr(library.dli_fname, copies.data()))
            return std::strrchr(library.dli_fname, '/') + 1;
    }
    return nullptr;
}

// The heap may be damaged, so this allocates nothing. If it hangs on a lock, the alarm ends the
// process.
void report_and_die(int number, siginfo_t* details, void* context) {
    alarm(5);
    std::array<char, 400> call{};
    tn_call_describe(call.data(), call.size());
    const char* const file = call[0] ? nullptr : plugin_file_on_stack();
    std::array<char, 800> line{};
    const auto end = fmt::format_to_n(line.data(), line.size(), "tenon: crashed with SIG{} {}{}\n",
                                      sigabbrev_np(number),
                                      call[0] ? "in "
                                      : file  ? "in a thread that runs code of "
                                              : "outside any plugin's call",
                                      file ? file : call.data());
    std::ignore =
        write(report_descriptor, line.data(), static_cast<std::size_t>(end.out - line.data()));
    // A sanitiser's own handler says more.
    if (const auto& earlier = earlier_actions[static_cast<std::size_t>(number)];
        earlier.sa_flags & SA_SIGINFO) {
        alarm(0);
        earlier.sa_sigaction(number, details, context);
    }
    std::ignore =
        raise(number); // It is blocked until this returns, and then has its default effect.
}

} // namespace

void report_crashes(int descriptor) {
    report_descriptor = descriptor;
    static std::array<char, 1 << 17>
        stack; // This lets the main thread report that its stack is full.
    stack_t spare{stack.data(), 0, stack.size()};
    if (stack_t present{}; sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE))
        sigaltstack(&spare, nullptr);
    void* first = nullptr;
    backtrace(&first, 1); // The first call loads a library.
    for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
        struct sigaction action{};
        action.sa_sigaction = report_and_die;
        action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
        sigaction(number, &action, &earlier_actions[static_cast<std::size_t>(number)]);
    }
}

} // namespace tenon::cli
