// `tenon check`: watches a child process that tries the plugin.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tenon/manifest.hpp>

#include "cli/check/trial.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace tenon::cli {
namespace {

class Checker {
public:
    Checker(std::string path, double timeout) : path_(std::move(path)), timeout_(timeout) {}

    int run() {
        try {
            for (const Hazard& each : Manifest(path_).hazards()) find(each.text, each.remedy);
        } catch (const Error& error) {
            if (error.code() == TN_NOT_FOUND || error.code() == TN_SYSTEM ||
                std::filesystem::is_directory(path_))
                throw;
            find(error.what(), remedy_for_load(error.code()));
            return 1;
        }
        // One type that crashes should not hide the faults of the rest.
        while (!watch_one_trial() && !type_.empty()) skipped_.insert(type_);
        if (findings_ == 0) note("found no hazard in " + path_);
        return findings_ == 0 ? 0 : 1;
    }

private:
    using Clock = std::chrono::steady_clock;

    void find(const std::string& text, const std::string& remedy) {
        if (!said_.insert(text).second) return;
        ++findings_;
        print_line(fmt::format("{} {}\n  remedy: {}", heading("hazard:"), printable(text),
                               printable(remedy)));
    }

    [[noreturn]] void be_the_child(int descriptor) const noexcept {
        const rlimit no_core{0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(STDERR_FILENO, STDOUT_FILENO); // What the plugin prints is no result.
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        try {
            try_plugin(path_, skipped_, timeout_, descriptor);
        } catch (const std::exception& error) {
            complain(error);
        }
        std::exit(0); // NOLINT(*-mt-unsafe): the plugin must bear that too.
    }

    // False if the child did not end well.
    bool watch_one_trial() {
        int ends[2];
        const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
        if (child < 0)
            throw std::system_error(errno, std::generic_category(), "cannot start a child");
        if (child == 0) be_the_child(ends[1]);

        // The writing end stays open, so that polling sleeps whatever the child closes.
        is_done_ = false;
        unread_.clear();
        begin("starting", "");
        int status = 0;
        bool has_ended = false;
        while (!has_ended && Clock::now() < deadline_) {
            has_ended = waitpid(child, &status, WNOHANG) == child;
            while (hear(ends[0], has_ended ? 0 : 10) && Clock::now() < deadline_) {
            }
        }
        if (!has_ended) {
            kill(child, SIGKILL);
            waitpid(child, nullptr, 0);
        }
        close(ends[0]);
        close(ends[1]);
        if (has_ended && is_done_ && status == 0) return true;
        report_bad_end(has_ended, status);
        return false;
    }

    void report_bad_end(bool has_ended, int status) {
        if (!has_ended)
            find(fmt::format("it hung for {} s while {}", timeout_, step_),
                 "look for a wait that nothing ends, or give a longer --timeout");
        else if (WIFSIGNALED(status))
            find(
                fmt::format("it crashed with SIG{} while {}", sigabbrev_np(WTERMSIG(status)),
                            step_),
                "find the fault with gdb, after `set follow-fork-mode child`, or with a sanitizer");
        else
            find(fmt::format("it ended the process, with status {}, while {}", WEXITSTATUS(status),
                             step_),
                 "raise an error, and leave the exit to the host");
    }

    void begin(std::string step, std::string type) {
        step_ = std::move(step);
        type_ = std::move(type);
        deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                       std::chrono::duration<double>(timeout_));
    }

    // False if nothing has come.
    bool hear(int descriptor, int milliseconds) {
        pollfd wanted{descriptor, POLLIN, 0};
        char bytes[4096];
        const ssize_t count =
            poll(&wanted, 1, milliseconds) > 0 ? read(descriptor, bytes, sizeof bytes) : 0;
        if (count <= 0) return false;
        unread_.append(bytes, static_cast<std::size_t>(count));
        while (std::ranges::count(unread_, '\0') >= 2) {
            const std::string first = unread_.c_str(); // NOLINT(*-redundant-string-cstr)
            const std::string second = &unread_[first.size() + 1];
            unread_.erase(0, first.size() + second.size() + 2);
            if (!first.empty()) take_in(static_cast<News>(first[0]), first.substr(1), second);
        }
        return true;
    }

    void take_in(News news, const std::string& text, const std::string& more) {
        switch (news) {
        case News::Step: return begin(text, more);
        case News::Finding: return find(text, more);
        case News::Remark: return said_.insert(text).second ? note("note: " + text) : void();
        case News::Done: is_done_ = true;
        }
    }

    const std::string path_;
    const double timeout_;
    std::set<std::string> skipped_;
    std::set<std::string> said_;
    std::size_t findings_ = 0;

    std::string unread_;
    std::string step_;
    std::string type_; // That the step is about, if any.
    Clock::time_point deadline_;
    bool is_done_ = false;
};

} // namespace

int check(const std::string& plugin, double timeout_seconds) {
    return Checker(plugin, timeout_seconds).run();
}

} // namespace tenon::cli
