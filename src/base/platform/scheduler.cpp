#include "base/platform/scheduler.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/platform/file.hpp"

namespace tenon::core::scheduler {

constinit std::atomic<bool> lost_threads = false;

namespace {

// Reads the main thread's affinity mask as that of the process, because the calling thread may have
// been pinned to one core.
class ProcessAffinity {
public:
    ProcessAffinity() noexcept : known_(sched_getaffinity(getpid(), sizeof sets_, sets_) == 0) {}

    std::size_t count() const noexcept {
        return known_ ? static_cast<std::size_t>(CPU_COUNT_S(sizeof sets_, sets_))
                      : std::thread::hardware_concurrency();
    }
    void apply() const noexcept {
        if (known_) sched_setaffinity(0, sizeof sets_, sets_);
    }

private:
    cpu_set_t sets_[8]{}; // Eight sets cover 8,192 processors.
    bool known_;
};

// Returns the smallest CPU quota, in cores, of the process's control group and its ancestors. Each
// group's file cpu.max holds "QUOTA PERIOD", or "max PERIOD" if it has no quota.
std::size_t cores_by_quota() {
    std::size_t least = SIZE_MAX;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::/")) continue;
        for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
            std::size_t quota = 0;
            std::size_t period = 0;
            if (std::ifstream("/sys/fs/cgroup" / group / "cpu.max") >> quota >> period &&
                period > 0)
                least = std::min(least, (quota + period - 1) / period);
            if (!group.has_relative_path()) break;
        }
    }
    return least;
}

// Blocks asynchronous signals until the end of the scope. A thread that is created meanwhile
// inherits the mask, so it never runs with those signals unblocked.
class SignalsBlocked {
public:
    SignalsBlocked() noexcept {
        sigset_t blocked;
        sigfillset(&blocked);
        for (const int kept : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF})
            sigdelset(&blocked, kept);
        pthread_sigmask(SIG_SETMASK, &blocked, &before_);
    }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

} // namespace

std::size_t usable_cores() {
    return std::max<std::size_t>(1, std::min(ProcessAffinity().count(), cores_by_quota()));
}

void start_thread(const char* name, std::function<void()> body) {
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { lost_threads = true; });
    const SignalsBlocked blocked;
    try {
        std::thread([name, body = std::move(body)] {
            pthread_setname_np(pthread_self(), name);
            ProcessAffinity().apply();
            body();
        }).detach();
    } catch (const std::system_error& refusal) {
        fail(TN_SYSTEM, "cannot start a thread: {}", refusal.what());
    }
}

int thread_id() noexcept { return gettid(); }

// A thread's stat file starts with "ID (NAME) STATE", and a name has 15 bytes at most.
bool is_asleep(int thread) noexcept {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "/proc/self/task/%d/stat", thread);
    const File file(open(text.data(), O_RDONLY | O_CLOEXEC));
    const ssize_t size = read(file.descriptor(), text.data(), text.size());
    // Without an answer it is safer to add a thread than to leave work waiting.
    if (size <= 0) return true;
    const std::string_view status(text.data(), static_cast<std::size_t>(size));
    return status.find(") R", status.rfind(')')) == std::string_view::npos;
}

std::uint32_t tick() noexcept {
    timespec now; // NOLINT(*-member-init)
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return static_cast<std::uint32_t>(now.tv_sec) * 1000000000U +
           static_cast<std::uint32_t>(now.tv_nsec);
}

} // namespace tenon::core::scheduler
