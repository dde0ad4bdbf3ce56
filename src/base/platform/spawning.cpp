#include "base/platform/spawning.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>

#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "base/fork.hpp"
#include "base/mutex.hpp"

// The calling thread itself must never unblock a signal, since one that is pending would then be
// delivered. That is why system() and popen() are written out here.
namespace tenon::core {
namespace {

// Looking at the mask also finds a thread that a task has started. Programs that block everything
// themselves do not spare SIGPROF.
bool has_tenons_mask() noexcept {
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    return sigismember(&mask, SIGTERM) && sigismember(&mask, SIGWINCH) &&
           sigismember(&mask, SIGXFSZ) && !sigismember(&mask, SIGPROF);
}

// Returns the mask that the thread had.
sigset_t unblock_for_child() noexcept {
    sigset_t none;
    sigset_t before;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, has_tenons_mask() ? &none : nullptr, &before);
    return before;
}

[[maybe_unused]] const bool unblocks_after_fork = forks::in_child([] { unblock_for_child(); });

// A child of vfork() runs no handler of fork().
template <auto& Real, class... Arguments> int execute(Arguments... arguments) noexcept {
    const sigset_t before = unblock_for_child();
    const int result = Real(arguments...);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return result;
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

// Returns the process, or sets errno and returns -1.
pid_t start_shell(const char* command, const posix_spawn_file_actions_t* actions) {
    const char* const arguments[] = {"sh", "-c", command, nullptr};
    pid_t child = -1;
    errno = spawn<posix_spawn>(&child, _PATH_BSHELL, actions, nullptr,
                               const_cast<char* const*>(arguments), environ);
    return errno == 0 ? child : -1;
}

int exit_status_of(pid_t child) {
    int status = -1;
    return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child ? status : -1;
}

int run_command(const char* command) {
    // NOLINTNEXTLINE(*-mt-unsafe, *-command-processor, cert-env33-c)
    if (!command || !has_tenons_mask()) return std::system(command);
    return exit_status_of(start_shell(command, nullptr));
}

struct OpenPipes {
    using List = std::list<std::pair<std::FILE*, pid_t>>;

    Mutex mutex;
    List all TENON_GUARDED_BY(mutex);
};

std::FILE* open_pipe(const char* command, const char* mode) {
    const bool reads = mode[0] == 'r';
    // NOLINTNEXTLINE(*-command-processor, cert-env33-c)
    if (!has_tenons_mask() || (!reads && mode[0] != 'w')) return popen(command, mode);
    OpenPipes::List entry;
    int ends[2];
    if (guard(nullptr, [&] { entry.resize(1); }) != TN_OK || pipe2(ends, O_CLOEXEC) != 0)
        return nullptr;
    const int own = ends[reads ? 0 : 1];
    const int theirs = ends[reads ? 1 : 0];
    auto& [stream, child] = entry.front();
    stream = fdopen(own, reads ? "r" : "w");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const bool is_ready =
        stream && posix_spawn_file_actions_adddup2(&actions, theirs,
                                                   reads ? STDOUT_FILENO : STDIN_FILENO) == 0;
    child = is_ready ? start_shell(command, &actions) : -1;
    posix_spawn_file_actions_destroy(&actions);
    close(theirs);
    if (child < 0) {
        stream ? std::fclose(stream) : close(own);
        return nullptr;
    }
    OpenPipes& pipes = immortal<OpenPipes>();
    const Lock lock(pipes.mutex);
    pipes.all.splice(pipes.all.end(), entry);
    return stream;
}

// Returns the process at the other end of a stream from open_pipe(), or zero.
pid_t forget_pipe(std::FILE* stream) noexcept {
    OpenPipes& pipes = immortal<OpenPipes>();
    pid_t child = 0;
    const Lock lock(pipes.mutex);
    pipes.all.remove_if([&](const auto& each) {
        if (each.first == stream) child = each.second;
        return each.first == stream;
    });
    return child;
}

int close_pipe(std::FILE* stream) {
    const pid_t child = forget_pipe(stream);
    if (child == 0) return pclose(stream);
    std::fclose(stream);
    return exit_status_of(child);
}

} // namespace

std::span<const Redirect> spawning_redirects() noexcept {
    using Words = char* const*;
    static const Redirect all[] = {{"posix_spawn", spawn<posix_spawn>},
                                   {"posix_spawnp", spawn<posix_spawnp>},
                                   {"execv", execute<execv, const char*, Words>},
                                   {"execvp", execute<execvp, const char*, Words>},
                                   {"execve", execute<execve, const char*, Words, Words>},
                                   {"system", run_command},
                                   {"popen", open_pipe},
                                   {"pclose", close_pipe}};
    return all;
}

} // namespace tenon::core
