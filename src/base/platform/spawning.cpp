#include "base/platform/spawning.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <paths.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fork.hpp"

namespace tenon::core {
namespace {

sigset_t current_mask() noexcept {
    sigset_t mask{};
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    return mask;
}

// Looking at the mask also finds a thread that a task has started. Programs that block everything
// themselves do not spare SIGPROF.
bool has_tenons_mask() noexcept {
    const sigset_t mask = current_mask();
    return sigismember(&mask, SIGTERM) && sigismember(&mask, SIGWINCH) &&
           sigismember(&mask, SIGXFSZ) && !sigismember(&mask, SIGPROF);
}

// On one of Tenon's threads, unblocks every signal except those in `kept` and those that are
// pending, which would be delivered at once.
void unblock_all_but(const sigset_t& kept) noexcept {
    if (!has_tenons_mask()) return;
    sigset_t mask{};
    sigpending(&mask);
    // An earlier child may have left SIGCHLD pending. By default it is ignored, so it may arrive.
    sigdelset(&mask, SIGCHLD);
    sigorset(&mask, &mask, &kept);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
}

class Unblocked {
public:
    explicit Unblocked(const sigset_t& kept) noexcept { unblock_all_but(kept); }
    Unblocked(const Unblocked&) = delete;
    Unblocked& operator=(const Unblocked&) = delete;
    ~Unblocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    const sigset_t before_ = current_mask();
};

[[maybe_unused]] const bool unblocks_after_fork = forks::in_child([] { unblock_all_but({}); });

// A child of vfork() runs no handler of fork().
template <auto& Real, class... Arguments> int execute(Arguments... arguments) noexcept {
    const Unblocked unblocked({});
    return Real(arguments...);
}

template <auto& Real>
int spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* given, char* const* arguments, char* const* environment) {
    posix_spawnattr_t attributes; // In glibc it owns no memory, and so may be copied.
    given ? void(attributes = *given) : void(posix_spawnattr_init(&attributes));
    short flags = 0;
    posix_spawnattr_getflags(&attributes, &flags);
    if (!(flags & POSIX_SPAWN_SETSIGMASK) && has_tenons_mask()) {
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, static_cast<short>(flags | POSIX_SPAWN_SETSIGMASK));
    }
    return Real(child, path, actions, &attributes, arguments, environment);
}

// A command may take long, and the thread must not take signals meanwhile. So this does the work of
// system() itself.
int run_command(const char* command) {
    if (!command || !has_tenons_mask()) return std::system(command); // NOLINT(*-mt-unsafe)
    const char* const arguments[] = {"sh", "-c", command, nullptr};
    pid_t child = -1;
    int status = -1;
    errno = spawn<posix_spawn>(&child, _PATH_BSHELL, nullptr, nullptr,
                               const_cast<char* const*>(arguments), environ);
    return errno == 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child ? status : -1;
}

// This has a bit for each signal that note_programs_mask() has seen blocked.
constinit std::atomic<std::uint64_t> blocked_by_program = 0;
constexpr int last_signal = 64;
constexpr std::uint64_t bit_of(int signal) noexcept { return std::uint64_t{1} << (signal - 1); }

// Only glibc's own stream works with pclose() and fclose(), and popen() takes no mask. So the
// thread unblocks signals for that moment, except those that the program itself has blocked.
std::FILE* open_pipe(const char* command, const char* mode) {
    sigset_t kept{};
    for (int each = 1; each <= last_signal; ++each)
        if (blocked_by_program & bit_of(each)) sigaddset(&kept, each);
    const Unblocked unblocked(kept);
    return popen(command, mode);
}

} // namespace

void note_programs_mask() noexcept {
    if (has_tenons_mask()) return;
    const sigset_t mask = current_mask();
    for (int each = 1; each <= last_signal; ++each)
        if (sigismember(&mask, each) == 1) blocked_by_program |= bit_of(each);
}

std::span<const Redirect> spawning_redirects() noexcept {
    using Words = char* const*;
    static const Redirect all[] = {{"posix_spawn", spawn<posix_spawn>},
                                   {"posix_spawnp", spawn<posix_spawnp>},
                                   {"execv", execute<execv, const char*, Words>},
                                   {"execvp", execute<execvp, const char*, Words>},
                                   {"execve", execute<execve, const char*, Words, Words>},
                                   {"system", run_command},
                                   {"popen", open_pipe}};
    return all;
}

} // namespace tenon::core
