#include "base/platform/spawning.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <fcntl.h>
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

// On one of Tenon's threads, unblocks every signal except those that are pending, which would be
// delivered at once. A new process has none.
void unblock_signals() noexcept {
    if (!has_tenons_mask()) return;
    sigset_t mask{};
    sigpending(&mask);
    // An earlier child may have left SIGCHLD pending. By default it is ignored, so it may arrive.
    sigdelset(&mask, SIGCHLD);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
}

class Unblocked {
public:
    Unblocked() noexcept { unblock_signals(); }
    Unblocked(const Unblocked&) = delete;
    Unblocked& operator=(const Unblocked&) = delete;
    ~Unblocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    const sigset_t before_ = current_mask();
};

[[maybe_unused]] const bool unblocks_after_fork = forks::in_child([] { unblock_signals(); });

// A child of vfork() runs no handler of fork().
template <auto& Real, class... Arguments> int execute(Arguments... arguments) noexcept {
    const Unblocked unblocked;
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

// Returns the shell's process id, or -1 with errno set.
pid_t start_shell(const char* command, const posix_spawn_file_actions_t* actions) {
    const char* const arguments[] = {"sh", "-c", command, nullptr};
    pid_t child = -1;
    const int error = spawn<posix_spawn>(&child, _PATH_BSHELL, actions, nullptr,
                                         const_cast<char* const*>(arguments), environ);
    if (error != 0) errno = error;
    return error == 0 ? child : -1;
}

// Returns the child's status, or -1.
int wait_for_child(pid_t child) {
    int status = -1;
    return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child ? status : -1;
}

// system() and popen() take no mask. If the thread unblocked signals around them, it could take one
// that the program is waiting for. So the substitutes do those functions' work themselves.
int run_command(const char* command) {
    if (!command || !has_tenons_mask()) return std::system(command); // NOLINT(*-mt-unsafe)
    return wait_for_child(start_shell(command, nullptr));
}

// This is the state of a stream from open_pipe(), with the functions that glibc calls for it. In
// glibc, pclose() is fclose(), which returns the result of the stream's own close function.
struct Pipe {
    static ssize_t read(void* self, char* bytes, std::size_t size) {
        return ::read(static_cast<Pipe*>(self)->descriptor, bytes, size);
    }
    static ssize_t write(void* self, const char* bytes, std::size_t size) {
        std::size_t done = 0;
        while (done < size) {
            const ssize_t count =
                ::write(static_cast<Pipe*>(self)->descriptor, bytes + done, size - done);
            if (count < 0) break;
            done += static_cast<std::size_t>(count);
        }
        return static_cast<ssize_t>(done);
    }
    static int seek(void*, off64_t*, int) { return errno = ESPIPE, -1; }
    static int close(void* self) {
        const std::unique_ptr<Pipe> pipe(static_cast<Pipe*>(self));
        ::close(pipe->descriptor);
        return wait_for_child(pipe->child);
    }

    int descriptor = -1;
    pid_t child = -1;
};

std::FILE* open_pipe(const char* command, const char* mode) {
    const bool reads = std::strchr(mode, 'r') != nullptr;
    const bool is_valid =
        reads != (std::strchr(mode, 'w') != nullptr) && mode[std::strspn(mode, "rwe")] == '\0';
    if (!is_valid || !has_tenons_mask()) return popen(command, mode);

    auto* const pipe = new (std::nothrow) Pipe;
    std::FILE* const stream = pipe ? fopencookie(pipe, reads ? "r" : "w",
                                                 {Pipe::read, Pipe::write, Pipe::seek, Pipe::close})
                                   : nullptr;
    if (!stream) {
        delete pipe;
        return nullptr;
    }
    if (int ends[2]; pipe2(ends, O_CLOEXEC) == 0) {
        if (!reads) std::swap(ends[0], ends[1]);
        stream->_fileno = pipe->descriptor = ends[0]; // fileno() returns this field.
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        if (posix_spawn_file_actions_adddup2(&actions, ends[1],
                                             reads ? STDOUT_FILENO : STDIN_FILENO) == 0)
            pipe->child = start_shell(command, &actions);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
    }
    if (pipe->child > 0) return stream;
    const int error = errno;
    std::fclose(stream);
    errno = error;
    return nullptr;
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
                                   {"popen", open_pipe}};
    return all;
}

} // namespace tenon::core
