#include "remote/process.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "remote/exit.hpp"
#include "remote/link.hpp"
#include "remote/socket_stream.hpp"
#include "remote/threads.hpp"

namespace tenon::remote {
namespace {

// A process that has stopped answering is not given its whole timeout again to shut down.
constexpr auto grace_when_stalled = std::chrono::milliseconds(100);

// The program lies beside this library. The path is found when the library is loaded, because it
// may be relative to a working directory that the host changes later.
const std::string child_program = []() noexcept {
    Dl_info library{};
    dladdr(&child_program, &library);
    std::error_code ignored;
    return std::filesystem::canonical(library.dli_fname, ignored).parent_path() /
           "tenon/tenon-child";
}();

// Returns the process's id. It gets `descriptors` as its numbers 3, 4 and 5, and no others beyond
// the standard streams. The plugin's name is passed so that `ps` shows it.
pid_t spawn(const std::string& plugin, const std::vector<Descriptor>& descriptors) {
    static_assert(bridge::child_socket == 3 && bridge::child_plugin_file == 4 &&
                  bridge::child_crash_pipe == 5);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    KJ_DEFER(posix_spawn_file_actions_destroy(&actions));
    int next = bridge::child_socket;
    for (const int each : descriptors) posix_spawn_file_actions_adddup2(&actions, each, next++);
    posix_spawn_file_actions_addclosefrom_np(&actions, 6);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    KJ_DEFER(posix_spawnattr_destroy(&attributes));
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    std::array<std::string, 3> words = {child_program, plugin, std::to_string(getpid())};
    std::array<char*, 4> arguments = {words[0].data(), words[1].data(), words[2].data(), nullptr};
    pid_t id = 0;
    errno = posix_spawn(&id, arguments[0], &actions, &attributes, arguments.data(), environ);
    if (errno != 0) fail_errno("cannot start " + child_program);
    return id;
}

// `note` is what the process has said about its crash, if anything.
std::string describe_end(const siginfo_t& end, std::string_view note) {
    if (const std::size_t start = note.find("crashed with"); start != std::string_view::npos)
        return std::string(note.substr(start, note.find('\n') - start));
    if (end.si_pid == 0) return "has ended"; // The host has collected the status itself.
    if (end.si_code == CLD_EXITED) return fmt::format("exited with status {}", end.si_status);
    const char* const name = sigabbrev_np(end.si_status);
    return name ? fmt::format("was ended by SIG{}", name)
                : fmt::format("was ended by signal {}", end.si_status);
}

// Each process has a thread that starts it and waits for its end. The kernel kills the process when
// that thread ends, which is how it never outlives the host.
class Monitor : public std::enable_shared_from_this<Monitor> {
public:
    explicit Monitor(std::string plugin) : plugin_(std::move(plugin)) {}

    // Returns the host's end of the socket. posix_spawn() does not return while the new process is
    // stopped before its exec, so this gives up at the deadline.
    Descriptor start(int plugin_file, Clock::time_point deadline) {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0)
            fail_errno("cannot make a socket");
        Descriptor own_socket(ends[0]);
        const Descriptor socket(ends[1]);
        // With a larger buffer, a large message needs fewer switches between the processes.
        const int buffer_bytes = 1 << 20;
        for (const int each : ends)
            setsockopt(each, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
        if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) fail_errno("cannot make a pipe");
        crash_notes_ = Descriptor(ends[0]);
        const Descriptor crash_pipe(ends[1]);
        // The copies lie above 5, so that none is overwritten before its turn.
        for (const int each : std::array<int, 3>{socket, plugin_file, crash_pipe})
            given_.push_back(opened(fcntl(each, F_DUPFD_CLOEXEC, 6), "cannot copy a descriptor"));
        start_thread("tenon-monitor", [self = shared_from_this()] { self->run(); });
        const Lock lock(mutex_);
        while (id_ == 0 && !end_ && changed_.wait(mutex_, deadline)) {
        }
        is_abandoned_ = id_ == 0;
        if (id_ == 0 && !end_)
            fail(TN_TIMED_OUT, "the process of plugin {} has not started in time", plugin_);
        if (id_ == 0 && end_) throw Error(*end_);
        return own_socket;
    }

    // Has the link closed, with the cause, when the process ends.
    void watch_for(const std::shared_ptr<Link>& link) {
        const Lock lock(mutex_);
        link_ = link;
        if (end_) link->close_soon(*end_);
    }

    pid_t id() noexcept {
        const Lock lock(mutex_);
        return id_;
    }

    void kill() noexcept {
        const Lock lock(mutex_);
        if (!end_) ::kill(id_, SIGKILL);
    }

    void wait_or_kill(Clock::time_point deadline) noexcept {
        const Lock lock(mutex_);
        while (!end_ && changed_.wait(mutex_, deadline)) {
        }
        if (!end_) ::kill(id_, SIGKILL);
        while (!end_) changed_.wait(mutex_);
    }

private:
    void run() {
        pid_t id = 0;
        tn_error* const error = error_of([&] { id = spawn(plugin_, given_); });
        given_.clear();
        {
            const Lock lock(mutex_);
            id_ = id;
            if (error) end_ = Error::adopt(error);
            if (!error && is_abandoned_) ::kill(id, SIGKILL);
            changed_.notify_all();
        }
        if (error) return;
        // The process is collected only under the lock, so that its id is never killed once it is
        // free.
        siginfo_t end{};
        while (waitid(P_PID, static_cast<id_t>(id), &end, WEXITED | WNOWAIT) != 0 &&
               errno == EINTR) {
        }
        std::array<char, 1024> note{};
        std::ignore = read(crash_notes_, note.data(), note.size() - 1);
        crash_notes_ = nullptr;
        const Error reason(TN_CRASHED, fmt::format("the process of plugin {} {}", plugin_,
                                                   describe_end(end, note.data())));
        std::shared_ptr<Link> link;
        {
            const Lock lock(mutex_);
            if (end.si_pid != 0) waitpid(id, nullptr, WNOHANG);
            end_ = reason;
            link = link_.lock();
            changed_.notify_all();
        }
        if (link) link->close_soon(reason);
    }

    const std::string plugin_;
    std::vector<Descriptor> given_; // The process starts with these.
    Descriptor crash_notes_;
    Mutex mutex_;
    Condition changed_;
    pid_t id_ TENON_GUARDED_BY(mutex_) = 0;
    bool is_abandoned_ TENON_GUARDED_BY(mutex_) = false;
    std::optional<Error> end_ TENON_GUARDED_BY(mutex_);
    std::weak_ptr<Link> link_ TENON_GUARDED_BY(mutex_);
};

// NOLINTNEXTLINE(*-virtual-class-destructor): a shared_ptr destroys it as what it is.
class Process final : public bridge::Process {
public:
    Process(const bridge::Site& site, const std::string& plugin, int file, Clock::duration timeout)
        : plugin_(plugin), timeout_(timeout), monitor_(std::make_shared<Monitor>(plugin)) {
        Workers& workers = Workers::get();
        Descriptor socket = monitor_->start(file, Clock::now() + timeout);
        KJ_ON_SCOPE_FAILURE(monitor_->wait_or_kill({}));
        // Only the monitor can say why the stream has ended, so it is the one to close the link.
        const auto on_broken = [monitor = monitor_] { monitor->kill(); };
        const auto on_closed = [&workers, runtime = site.runtime](const Error& reason,
                                                                  bool had_callers) {
            if (reason.code() != TN_CRASHED || had_callers) return;
            workers.submit([reason, held = detail::RuntimeHandle::share(runtime)] {
                libtenon().report(*held.get(), "isolation", *reason.handle());
            });
        };
        workers.loop.run([&] {
            link_ = Link::open(make_socket_stream(workers.loop, kj::mv(socket)),
                               {PeerOptions::Role::Host,
                                site,
                                {.is_isolation = true},
                                "the process of plugin " + plugin,
                                timeout,
                                on_broken,
                                on_closed});
            channel_ = link_->import_process();
            monitor_->watch_for(link_);
        });
        at_exit_ = at_exit(
            [link = link_, monitor = monitor_, reason = ended()](Clock::time_point deadline) {
                link->close(reason);
                monitor->wait_or_kill(deadline);
            });
    }

    bridge::SharedChannel channel() const noexcept override { return channel_; }
    int id() const noexcept override { return monitor_->id(); }
    bool has_abandoned_calls() const noexcept override { return link_->has_abandoned_calls(); }

    void wait_for_housekeeping(Clock::time_point deadline) noexcept override {
        if (forks_ == core::forks::depth()) link_->wait_for_housekeeping(deadline);
    }

    // The process shuts down when it reads the end of the stream.
    void end(Clock::duration grace) noexcept override {
        if (forks_ != core::forks::depth()) return;
        if (grace == Clock::duration()) grace = timeout_;
        if (link_->is_stalled()) grace = grace_when_stalled;
        link_->close(ended());
        monitor_->wait_or_kill(Clock::now() + grace);
    }

private:
    Error ended() const {
        return {TN_DISCONNECTED,
                fmt::format("the process of plugin {} has been shut down", plugin_)};
    }

    const std::string plugin_;
    const Clock::duration timeout_;
    const std::uint32_t forks_ = core::forks::depth();
    const std::shared_ptr<Monitor> monitor_;
    std::shared_ptr<Link> link_;
    std::shared_ptr<Import> channel_;
    std::shared_ptr<ExitAction> at_exit_;
};

} // namespace

bridge::Launcher make_launcher(tn_runtime& runtime, Clock::duration timeout) {
    return [&runtime, timeout](const bridge::Code& code, std::string_view plugin, int file,
                               std::shared_ptr<bridge::Process>& started) {
        return error_of([&] {
            started = std::make_shared<Process>(bridge::Site{&runtime, code}, std::string(plugin),
                                                file, timeout);
        });
    };
}

} // namespace tenon::remote
