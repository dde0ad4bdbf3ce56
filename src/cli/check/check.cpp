#include "cli/check/check.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tenon/manifest.hpp>

#include "cli/common/output.hpp"
#include "cli/common/words.hpp"

namespace tenon::cli {
namespace {

// Runs the command again with `value` put first in an environment variable that is read only at a
// process's start. It returns if that has been done, or if the command runs under a sanitiser.
void restart_with(const char* variable, const std::string& value) {
    // NOLINTBEGIN(*-mt-unsafe): no other thread exists yet.
    const char* const present = std::getenv(variable);
    const std::string others = present ? present : "";
    if (others.starts_with(value) || dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path")) return;
    std::ifstream file("/proc/self/cmdline");
    Words words;
    for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
    std::vector<char*> arguments;
    for (std::string& each : words) arguments.push_back(each.data());
    arguments.push_back(nullptr);
    setenv(variable, (others.empty() ? value : value + ':' + others).c_str(), 1);
    // NOLINTEND(*-mt-unsafe)
    execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), arguments.data());
    fail_errno("cannot run again with " + value);
}

class Checker {
public:
    explicit Checker(const CheckOptions& options) : options_(options) {}

    int run() {
        if (!options_.script.empty() && !std::ifstream(options_.script))
            fail_errno("cannot read " + options_.script);
        try {
            const Manifest manifest(options_.plugin);
            // A sanitiser's library must be the first that a process loads. Without one, malloc is
            // told to overwrite what is freed, so that old pointers are not taken for live ones.
            if (const char* const sanitiser = tn_manifest_sanitiser(manifest.handle()); *sanitiser)
                restart_with("LD_PRELOAD", sanitiser);
            else
                restart_with("GLIBC_TUNABLES",
                             "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165");
            for (const Hazard& each : manifest.hazards()) report_hazard(each.text, each.remedy);
        } catch (const Error& error) {
            if (error.code() == TN_NOT_FOUND || error.code() == TN_SYSTEM ||
                std::filesystem::is_directory(options_.plugin))
                throw;
            report_hazard(error.what(), remedy_for_load(error.code()));
            return 1;
        }
        // If the child crashes or hangs on one type, try again without that type, so that the
        // faults of the other types are found too.
        while (!watch_one_trial() && !type_.empty()) skipped_.insert(type_);
        if (findings_ == 0) note("found no hazard in " + options_.plugin);
        return findings_ == 0 ? 0 : 1;
    }

private:
    using Clock = std::chrono::steady_clock;

    void report_hazard(const std::string& text, const std::string& remedy) {
        if (!printed_.insert(text).second) return;
        ++findings_;
        print_line(fmt::format("{} {}\n  remedy: {}", heading("hazard:"), printable(text),
                               printable(remedy)));
    }

    [[noreturn]] void run_child(int descriptor) const noexcept {
        const rlimit no_core{0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        // Keep the plugin's output out of the command's results.
        dup2(STDERR_FILENO, STDOUT_FILENO);
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        try {
            try_plugin(options_, skipped_, descriptor);
        } catch (const std::exception& error) {
            print_error(error);
        }
        // Run the exit handlers, because the plugin must also survive a normal exit.
        std::exit(0); // NOLINT(*-mt-unsafe)
    }

    // Runs one trial in a child process. Returns false if the child crashed, hung or exited early.
    bool watch_one_trial() {
        int ends[2];
        const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
        if (child < 0) fail_errno("cannot start a child");
        if (child == 0) run_child(ends[1]);

        // The parent keeps the pipe's write end open, so that poll() still sleeps if the child
        // closes its own end.
        is_done_ = false;
        unread_.clear();
        begin("starting", "");
        int status = 0;
        bool has_ended = false;
        while (!has_ended && Clock::now() < deadline_) {
            has_ended = waitpid(child, &status, WNOHANG) == child;
            while (read_messages(ends[0], has_ended ? 0 : 10) && Clock::now() < deadline_) {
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
            report_hazard(fmt::format("it hung for {} s while {}", options_.timeout, step_),
                          "look for a wait that nothing ends, or give a longer --timeout");
        else if (WIFSIGNALED(status))
            report_hazard(
                fmt::format("it crashed with SIG{} while {}", sigabbrev_np(WTERMSIG(status)),
                            step_),
                "find the fault with gdb, after `set follow-fork-mode child`, or with a sanitizer");
        else
            report_hazard(fmt::format("it ended the process, with status {}, while {}",
                                      WEXITSTATUS(status), step_),
                          "if a sanitiser has reported a fault above, mend that; otherwise raise "
                          "an error, and leave the exit to the host");
    }

    void begin(std::string step, std::string type) {
        step_ = std::move(step);
        type_ = std::move(type);
        deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                       std::chrono::duration<double>(options_.timeout));
    }

    // Waits up to `milliseconds` for data from the child, and handles each complete message.
    // Returns false if no data arrived.
    bool read_messages(int descriptor, int milliseconds) {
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
            if (!first.empty())
                handle_message(static_cast<Message>(first[0]), first.substr(1), second);
        }
        return true;
    }

    void handle_message(Message kind, const std::string& text, const std::string& more) {
        switch (kind) {
        case Message::Step: return begin(text, more);
        case Message::Finding: return report_hazard(text, more);
        case Message::Remark: return printed_.insert(text).second ? note("note: " + text) : void();
        case Message::Done: is_done_ = true;
        }
    }

    const CheckOptions& options_;
    std::set<std::string> skipped_;
    std::set<std::string> printed_;
    std::size_t findings_ = 0;

    std::string unread_;
    std::string step_;
    std::string type_; // Names the type or the script that the current step tests, or is empty.
    Clock::time_point deadline_;
    bool is_done_ = false;
};

} // namespace

int check(const CheckOptions& options) { return Checker(options).run(); }

} // namespace tenon::cli
