#include "cli/check/trial.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/ranges.h>
#include <unistd.h>

#include "base/mutex.hpp"
#include "cli/check/leftovers.hpp"
#include "cli/common/members.hpp"
#include "cli/common/output.hpp"
#include "cli/shell/shell.hpp"

namespace tenon::cli {
namespace {

const char* remedy_for_holder(tn_holder_kind kind) {
    switch (kind) {
    case TN_HOLDER_OBJECT:
        return "release what its statics hold in TENON_PLUGIN_STOP; break cycles with a Weak or a "
               "weak link; make the functions that an object keeps in its start hook";
    case TN_HOLDER_TASK:
    case TN_HOLDER_SOURCE: return "cancel its sources in a stop hook, and let no task outlast that";
    case TN_HOLDER_THREAD:
    case TN_HOLDER_CALL: return "have each thread return once Thread::stop_requested() is true";
    case TN_HOLDER_LINKER:
        return "close the other handles to it in TENON_PLUGIN_SHUTDOWN; if a library has bound to "
               "a symbol that it exports, which LD_DEBUG=bindings shows, say TENON_STAYS_MAPPED";
    default: return "release what its statics hold in TENON_PLUGIN_STOP";
    }
}

class Trial {
public:
    Trial(const CheckOptions& options, int descriptor)
        : options_(options), descriptor_(descriptor), wait_limit_(options.timeout / 2) {}

    void run(const std::set<std::string>& skipped) {
        const std::string& path = options_.plugin;
        send(Message::Step, "loading");
        try {
            plugin_ = session_.load_with_neighbours(path);
        } catch (const Error& error) {
            return send(Message::Finding, error.what(), remedy_for_load(error.code()));
        }
        session_.runtime.set_error_handler([this](tn_status, std::string_view text) {
            send(Message::Finding, text, "nobody can catch that error, so do not raise it");
        });
        for (const Type& each : plugin_.types())
            if (!skipped.contains(each.name())) create(each);
        leftovers_.find_plugin();
        const bool has_used_it =
            options_.script.empty() || (!skipped.contains(options_.script) && run_script());
        reload();
        leftovers_.find_plugin();
        if (has_used_it) repeat_calls();
        send(Message::Step, "destroying the script's objects");
        for (const MemberInfo& each : session_.runtime.root().members())
            if (each.kind == TN_MEMBER_CHILD && each.name != app_object)
                session_.remove(session_.find('/' + each.name));
        for (; !objects_.empty(); objects_.pop_back()) {
            announce("destroying", objects_.back().type_name());
            attempt("let its stop hook succeed", [&] { objects_.back().stop(); });
        }
        unload();
        if (has_used_it) judge_cleaning_up();
    }

    void send(Message kind, std::string_view text, std::string_view remedy = {}) {
        const std::string bytes =
            fmt::format("{}{}{}{}{}", static_cast<char>(kind), text, '\0', remedy, '\0');
        const core::Lock lock(mutex_);
        if (write(descriptor_, bytes.data(), bytes.size()) < 0) _exit(1);
    }

private:
    void announce(const char* doing, const std::string& type) {
        send(Message::Step, fmt::format("{} a {}", doing, type), type);
    }

    template <class Step> bool attempt(const char* remedy, Step step) try {
        step();
        return true;
    } catch (const Error& error) {
        send(Message::Finding, error.what(), remedy);
        return false;
    }

    void create(const Type& type) {
        announce("creating", type.name());
        if (!attempt("mend its description, and build it again", [&] { type.members(); })) return;
        if (!type.is_instantiable()) return;
        const Members members(type);
        Words needed;
        for (const MemberInfo* each : members.required_arguments()) needed.push_back(each->name);
        if (!needed.empty())
            return send(Message::Remark,
                        fmt::format("{} is not tried, because its constructor needs {}",
                                    type.name(), fmt::join(needed, ", ")));
        const auto build = [&] {
            objects_.push_back(type.is_singleton() ? type.singleton() : type.create_stopped());
            try {
                objects_.back().start();
            } catch (const Error& error) {
                send(Message::Remark, fmt::format("with its defaults, {}", error.what()));
            }
        };
        attempt("a type must be built with its defaults; do what may fail in a start hook", build);
    }

    // Returns false if a line has failed.
    bool run_script() {
        std::ifstream script(options_.script);
        std::size_t number = 0;
        for (std::string line; std::getline(script, line);) {
            if (++number == 1 && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
            if (line.ends_with('\r')) line.pop_back();
            const std::string place = fmt::format("line {} of {}", number, options_.script);
            send(Message::Step, "running " + place, options_.script);
            try {
                run_line(session_, line);
            } catch (const std::exception& error) {
                send(Message::Finding, place + ": " + error.what(),
                     "mend the script, or the code that it calls");
                return false;
            }
            if (line.starts_with("call ")) calls_.emplace_back(place, line);
        }
        return true;
    }

    // A kept member may still point to the old code, which shows only when it is used.
    void repeat_calls() {
        for (const auto& [place, line] : calls_) {
            send(Message::Step, "repeating " + place + " after a reload", options_.script);
            try {
                run_line(session_, line);
            } catch (const std::exception& error) {
                // A call need not succeed a second time.
                send(Message::Remark,
                     fmt::format("when repeated, {} fails: {}", place, error.what()));
            }
        }
    }

    bool says(std::string_view kind) const {
        return std::ranges::count(Manifest(options_.plugin).records(), kind, &Record::kind) > 0;
    }

    // Reports whether the plugin has left anything that would make unmapping it unsafe.
    void judge_cleaning_up() {
        const bool promises = says("CLEANS_UP");
        if (says("STAYS_MAPPED") || is_held_ || (!promises && plugin_.holders().unmapped())) return;
        send(Message::Step, "looking for what it has left behind");
        const Words found = leftovers_.find();
        for (const std::string& each : found)
            promises ? send(Message::Finding, "TENON_CLEANS_UP is not true of it: " + each,
                            "undo that in a stop hook or in TENON_PLUGIN_SHUTDOWN, or remove "
                            "TENON_CLEANS_UP")
                     : send(Message::Remark, "do not say TENON_CLEANS_UP yet: " + each);
        if (found.empty())
            send(Message::Remark,
                 fmt::format("it has left no thread, handler or pointer behind, so TENON_CLEANS_UP "
                             "holds for {}",
                             options_.script.empty()
                                 ? "what was tried; use --script to call its methods"
                                 : "all that the script does"));
    }

    void reload() {
        // The plugin's file has shown this hazard already.
        if (is_known("cannot be reloaded")) return;
        send(Message::Step, "reloading");
        attempt(
            "make timers, threads and connections in a start hook, and end them in a stop hook; "
            "restore whatever is saved",
            [&] {
                session_.run_in_background([&] {
                    const ReloadReport report = plugin_.reload({.timeout = wait_limit_});
                    for (const Ref<>& each : objects_)
                        if (std::ranges::count(report.moved_by_type(), each.type_name(),
                                               &ReloadReport::Moved::type) == 0)
                            send(Message::Remark, each.type_name() +
                                                      " is not reloadable, so its "
                                                      "objects stay on the old code");
                });
            });
    }

    bool is_known(std::string_view words) const {
        return std::ranges::any_of(Manifest(options_.plugin).hazards(), [&](const Hazard& each) {
            return each.text.find(words) != std::string::npos;
        });
    }

    void unload() {
        send(Message::Step, "unloading");
        if (plugin_.is_loaded()) plugin_.unload();
        const auto deadline = std::chrono::steady_clock::now() + std::min(wait_limit_, Seconds(1));
        const auto is_in_use = [this] {
            return std::ranges::any_of(plugin_.holders().holders(), [](const Holder& each) {
                return each.kind != TN_HOLDER_LINKER;
            });
        };
        while (!plugin_.wait_unmapped(Seconds(0.01)) && is_in_use() &&
               std::chrono::steady_clock::now() < deadline)
            session_.main_queue.drain();

        is_held_ = is_in_use();
        for (const Holder& holder : plugin_.holders().holders()) {
            if (holder.kind != TN_HOLDER_LINKER)
                send(Message::Finding, "after an unload it is still held by " + holder.text,
                     remedy_for_holder(holder.kind));
            else if (const std::size_t end = holder.what.find("; ");
                     !says("STAYS_MAPPED") && !is_known(holder.what.substr(0, end)))
                send(Message::Finding,
                     "after an unload it stays mapped: " + holder.what.substr(0, end),
                     end != std::string::npos ? holder.what.substr(end + 2)
                                              : remedy_for_holder(holder.kind));
        }
    }

    using Seconds = std::chrono::duration<double>;

    const CheckOptions& options_;

    // Any thread may send a message, and the mutex keeps two messages from interleaving.
    core::Mutex mutex_;
    const int descriptor_ TENON_GUARDED_BY(mutex_);
    const Seconds wait_limit_;
    Session session_;
    Plugin plugin_;
    std::vector<Ref<>> objects_;
    std::vector<std::pair<std::string, std::string>> calls_; // Each has its place in the script.
    Leftovers leftovers_{options_.plugin};
    bool is_held_ = false; // True if something of Tenon's still holds the plugin after the unload.
};

} // namespace

const char* remedy_for_load(tn_status code) {
    switch (code) {
    case TN_NO_MANIFEST:
    case TN_WRONG_ABI:
    case TN_WRONG_ARCHITECTURE:
    case TN_BAD_FILE:
        return "build it for this machine and this version of Tenon, with "
               "TENON_PLUGIN in one source and with tenon_add_plugin";
    case TN_LINK_FAILED:
        return "link it with each library that it uses, and with -Wl,--no-undefined; put those "
               "libraries where its run path leads";
    case TN_MISSING_DEPENDENCY: return "put what it needs beside it, or in TENON_PLUGIN_PATH";
    case TN_INIT_FAILED: return "give its init hook what it needs, or let that succeed without it";
    case TN_MISMATCH:
    case TN_WRONG_STATE: return "do as that says";
    default: return "mend that, and build it again with tenon_add_plugin";
    }
}

void try_plugin(const CheckOptions& options, const std::set<std::string>& skipped, int descriptor) {
    Trial trial(options, descriptor);
    trial.run(skipped);
    trial.send(Message::Step, "exiting");
    trial.send(Message::Done, "");
}

} // namespace tenon::cli
