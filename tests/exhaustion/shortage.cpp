#include "shortage.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tenon/error.hpp>

namespace test {
namespace {

// How a run that went well exits.
enum Outcome : std::uint8_t { Untouched = 10, Absorbed, Refused };

constexpr long most_descriptors = 16;

// A run takes several times as long under a sanitizer, so only some allocations fail there.
constexpr long stride = SANITIZED ? 7 : 1;

Shortage shortage;
rlimit usual_descriptors;
std::atomic<bool> is_short;
std::atomic<long> allocations_left;
std::atomic<Outcome> outcome = Untouched;

[[noreturn]] void run(long allowed, void (*scenario)()) noexcept {
    alarm(60);
    getrlimit(RLIMIT_NOFILE, &usual_descriptors);
    if (shortage == Shortage::Descriptors) {
        closefrom(3);
        const rlimit few{3 + static_cast<rlim_t>(allowed), usual_descriptors.rlim_max};
        setrlimit(RLIMIT_NOFILE, &few);
        if (allowed < most_descriptors) outcome = Absorbed;
    } else {
        allocations_left = allowed;
        is_short = true;
    }
    scenario();
    _exit(outcome);
}

} // namespace

bool refuses_allocation() noexcept {
    if (!is_short || allocations_left-- > 0) return false;
    if (shortage == Shortage::Once) is_short = false;
    Outcome before = Untouched;
    outcome.compare_exchange_strong(before, Absorbed);
    return true;
}

void end_shortage() noexcept {
    is_short = false;
    setrlimit(RLIMIT_NOFILE, &usual_descriptors);
}

void expect(bool holds, int line) noexcept {
    if (holds) return;
    std::fprintf(stderr, "line %d does not hold\n", line);
    std::abort();
}

void accept(const std::exception& error, int line) noexcept {
    end_shortage();
    const auto* const ours = dynamic_cast<const tenon::Error*>(&error);
    const bool names_it =
        shortage == Shortage::Descriptors
            ? std::strstr(error.what(), "Too many open files") != nullptr
            : dynamic_cast<const std::bad_alloc*>(&error) ||
                  (ours && ours->code() == TN_NO_MEMORY) ||
                  std::strstr(error.what(), "cannot start a thread"); // glibc does not say why.
    if (!names_it) std::fprintf(stderr, "%s\n", error.what());
    expect(names_it && outcome.exchange(Refused) != Untouched, line);
}

bool sweep(Shortage kind, void (*scenario)()) {
    shortage = kind;
    long refusals = 0;
    long faults = 0;
    for (long allowed = 0; faults < 20; allowed += kind == Shortage::Descriptors ? 1 : stride) {
        const pid_t child = fork();
        if (child == 0) run(allowed, scenario);
        int status = 0;
        expect(waitpid(child, &status, 0) == child);
        const int result = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
        if (result == Untouched) {
            std::printf("%ld were enough, and %ld runs had a step refused\n", allowed, refusals);
            break;
        }
        refusals += result == Refused ? 1 : 0;
        if (result == Absorbed || result == Refused) continue;
        std::fprintf(stderr, "the run that was allowed %ld ended with %d\n", allowed, result);
        ++faults;
    }
    return faults == 0 && refusals > 0;
}

} // namespace test
