#include "base/platform/scheduler.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include "base/failure.hpp"
#include "base/fork.hpp"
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

// Returns a control group's CPU quota in cores, or SIZE_MAX if it has none. In version 2 the file
// cpu.max holds "QUOTA PERIOD" or "max PERIOD". Version 1 has a file for each number, and writes
// -1 for no quota.
std::size_t quota_of(const std::string& group, bool is_version_1) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (is_version_1) {
        std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
        std::ifstream(group + "/cpu.cfs_period_us") >> period;
    } else {
        std::ifstream(group + "/cpu.max") >> quota >> period;
    }
    return quota > 0 && period > 0 ? static_cast<std::size_t>((quota + period - 1) / period)
                                   : SIZE_MAX;
}

constinit std::atomic<bool> has_started_threads = false;
[[maybe_unused]] const bool notes_lost_threads =
    forks::in_child([] { lost_threads = has_started_threads.load(); });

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

// Each line of the file `list_of_groups` is "NUMBER:CONTROLLERS:PATH". Version 2 of control groups
// names no controllers. A hierarchy of version 1 is mounted in a directory that is named after its
// controllers. A container may see only its own group, as the root, so directories that do not
// exist are passed over.
std::size_t cores_by_quota(const char* list_of_groups, const char* mounts) {
    std::size_t least = SIZE_MAX;
    std::ifstream groups(list_of_groups);
    for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                                std::getline(groups, controllers, ':') &&
                                                std::getline(groups, path);) {
        const bool is_version_1 = !controllers.empty();
        if (is_version_1 && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
        for (;; path.resize(path.rfind('/'))) {
            least = std::min(
                least, quota_of(fmt::format("{}/{}{}", mounts, controllers, path), is_version_1));
            if (is_version_1)
                least = std::min(least, quota_of(fmt::format("{}/cpu{}", mounts, path), true));
            if (path.find('/') == std::string::npos) break;
        }
    }
    return least;
}

std::size_t usable_cores() {
    const std::size_t quota = cores_by_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return std::max<std::size_t>(1, std::min(ProcessAffinity().count(), quota));
}

void start_thread(const char* name, std::function<void()> body) {
    has_started_threads = true;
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

bool is_only_thread() noexcept { return __libc_single_threaded != 0; }

// The symbolic link /proc/thread-self reads "PROCESS/task/THREAD", so the id is its last part.
int thread_id_in_proc() noexcept {
    std::array<char, 64> link{};
    const bool is_read = readlink("/proc/thread-self", link.data(), link.size() - 1) > 0;
    const char* const slash = is_read ? std::strrchr(link.data(), '/') : nullptr;
    return slash ? static_cast<int>(std::strtol(slash + 1, nullptr, 10)) : gettid();
}

// Writes each return address on the stack into a ring buffer. The unwinder visits the innermost
// call first, so the buffer ends up with the outermost calls.
OutermostCalls outermost_calls() noexcept {
    struct Ring {
        OutermostCalls calls{};
        std::size_t count = 0;
    } found;
    _Unwind_Backtrace(
        [](_Unwind_Context* call, void* context) {
            Ring& ring = *static_cast<Ring*>(context);
            ring.calls[ring.count++ % ring.calls.size()] = _Unwind_GetIP(call);
            return _URC_NO_REASON;
        },
        &found);
    return found.calls;
}

std::uintptr_t thread_handle() noexcept { return pthread_self(); }

// A thread's `syscall` file in /proc holds the number of the system call that the thread is in, and
// then the arguments. The first argument of futex() is the address that the thread waits on.
std::uintptr_t address_awaited_by(int thread) noexcept {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "/proc/self/task/%d/syscall", thread);
    const File file(open(text.data(), O_RDONLY | O_CLOEXEC));
    text = {};
    if (read(file.descriptor(), text.data(), text.size() - 1) <= 0) return 0;
    char* arguments = nullptr;
    return std::strtol(text.data(), &arguments, 10) == SYS_futex
               ? std::strtoull(arguments, nullptr, 16)
               : 0;
}

// A thread's stat file starts with "ID (NAME) STATE", and a name has 15 bytes at most.
bool is_asleep(int thread) noexcept {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "/proc/self/task/%d/stat", thread);
    const File file(open(text.data(), O_RDONLY | O_CLOEXEC));
    const ssize_t size = read(file.descriptor(), text.data(), text.size());
    // If the file cannot be read, report the thread as asleep. The pool then adds a worker, which
    // is safer than leaving work waiting.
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
