#include "cli/shell/shell.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/common/members.hpp"
#include "cli/common/output.hpp"
#include "cli/shell/follow.hpp"
#include "cli/shell/input.hpp"
#include "cli/shell/status.hpp"

namespace tenon::cli {
namespace {

// Calls `visit` with each object in the subtree, its name and its depth. Parents come before their
// children.
void walk_tree(const Ref<>& object,
               const std::function<void(const Ref<>&, const std::string&, int)>& visit,
               const std::string& name, int depth = 0) {
    visit(object, name, depth);
    for (const std::string& each : Members(object).names(Members::Kind::Child))
        walk_tree(object.get<Ref<>>(each), visit, each, depth + 1);
}

// Reads a link. Its object may have died, and its target may be one that is not served.
std::string target_of(const Ref<>& object, const std::string& link) try {
    return object.get<std::string>(link);
} catch (const Error& error) {
    if (error.code() != TN_DENIED && error.code() != TN_CRASHED && error.code() != TN_DISCONNECTED)
        throw;
    return "(out of reach)";
}

Words files_starting(const std::string& start) {
    const std::string directory = start.substr(0, start.rfind('/') + 1);
    Words found;
    for (const auto& each :
         std::filesystem::directory_iterator(directory.empty() ? "." : directory))
        if (each.is_directory() || each.path().extension() == TN_LIBRARY_SUFFIX)
            found.push_back(directory + each.path().filename().native() +
                            (each.is_directory() ? "/" : ""));
    return found;
}

class Shell {
public:
    // If `has_own_files` is false, the attached process is on another machine.
    Shell(Session& session, bool watches, bool has_own_files = true)
        : session_(session), watches_(watches), has_own_files_(has_own_files) {}

    int run() {
        const auto input = Input::open(session_, std::bind_front(&Shell::complete, this));
        if (input->is_terminal()) note("Type help for the commands; Tab completes.");
        for (std::size_t number = 1; !has_quit_; ++number) {
            const std::optional<std::string> line = input->next_line();
            if (!line) break;
            try {
                run_line(*line);
                if (watches_) session_.watch_plugins();
            } catch (const std::exception& error) {
                print_error(input->is_terminal()
                                ? error.what()
                                : fmt::format("line {}: {}", number, error.what()));
                if (!input->is_terminal()) return 1;
            }
        }
        if (!has_quit_ && !input->is_terminal() && !followers_.empty()) return keep_following();
        return Session::signal_received() ? 128 + Session::signal_received() : 0;
    }

    void run_line(const std::string& line) { execute(split_words(line)); }

private:
    struct Command {
        std::string_view name;
        // The command's arguments, such as "PATH [PROPERTY]". `help` prints this text, and the
        // shell also uses it to check and complete arguments.
        std::string_view form;
        const char* description;
        void (Shell::*action)(const Words&);
    };
    static const std::array<Command, 22> commands;

    static Words command_names() {
        Words names;
        for (const Command& each : commands) names.emplace_back(each.name);
        return names;
    }

    static const Command& command_named(const std::string& name) {
        const auto* const found =
            std::ranges::find(commands, name == "exit" ? "quit" : name, &Command::name);
        if (found == commands.end())
            fail(TN_NOT_FOUND, "there is no command {}{}", name,
                 suggest_names(name, command_names()));
        return *found;
    }

    void execute(const Words& words) {
        if (words.empty()) return;
        const Command& command = command_named(words[0]);
        const Words given(words.begin() + 1, words.end());
        const Words wanted = split_words(std::string(command.form));
        const auto needed =
            std::ranges::count_if(wanted, [](const auto& each) { return each[0] != '['; });
        if (std::ssize(given) < needed ||
            (given.size() > wanted.size() && !command.form.ends_with("...]")))
            fail(TN_INVALID_ARGUMENT, "usage: {} {}", command.name, command.form);
        (this->*command.action)(given);
    }

    // A script that ends while it follows a signal goes on until it is interrupted.
    int keep_following() const {
        while (!Session::is_ending()) {
            const bool is_lost = session_.attached && !session_.attached.is_connected();
            session_.main_queue.drain(std::chrono::milliseconds(200));
            if (is_lost) fail(TN_DISCONNECTED, "the connection has been lost");
        }
        return 0;
    }

    // The manager is asked for only when it is needed, since an attached process may refuse it.
    const Ref<>& manager() {
        if (!manager_ && session_.attached) manager_ = session_.attached.manager();
        if (tn_object* made = nullptr; !manager_) {
            checked(tn_runtime_manager, session_.runtime.handle(), &made);
            manager_ = Ref<>::adopt(made);
        }
        return manager_;
    }

    // An attached process has its own working directory.
    std::string file_named(const std::string& path) const {
        return session_.attached && has_own_files_ ? std::filesystem::absolute(path).native()
                                                   : path;
    }

    using Pairs = std::vector<std::pair<std::string, std::string>>;

    Words complete(const Words& before, const std::string& start) {
        using enum Members::Kind;
        if (before.empty()) return command_names();
        const Words wanted = split_words(std::string(command_named(before[0]).form));
        std::string kind = wanted.at(std::min(before.size(), wanted.size()) - 1);
        std::erase_if(kind, [](char each) { return each == '[' || each == ']' || each == '.'; });
        Words found;
        if (kind == "and") kind = before.back() == "and" ? "PLUGIN" : "FILE";
        if (kind == "FILE") return files_starting(start);
        if (kind == "METHOD") return Members(session_.find(before.back())).names(Method);
        if (kind == "PROPERTY") {
            const Members members(session_.find(before[1]));
            found = members.names(Property);
            std::ranges::copy(members.names(Link), std::back_inserter(found));
            return found;
        }
        if (kind == "SIGNAL") return Members(session_.find(before[1])).names(Signal);
        if (kind == "PLUGIN") return manager().call("plugins").as<Words>();
        if (kind == "json" || kind == "queued") return {kind};
        if (kind == "NAME=VALUE") {
            std::set<std::string> names;
            for (const auto& each : manager().call("settings", before[1]).as<TypeSettings>())
                names.insert(std::get<0>(each) + '=');
            return {names.begin(), names.end()};
        }
        if (kind == "TYPE")
            for (const auto& [name, plugin] : manager().call("types", "").as<Pairs>())
                found.push_back(name);
        else
            walk_tree(
                session_.find("/"),
                [&](const Ref<>& each, auto&&...) { found.push_back(each.path()); }, "");
        return found;
    }

    void load(const Words& words) {
        for (const std::string& each : manager().call("load", file_named(words[0])).as<Words>())
            note(each);
    }

    void create(const Words& words) {
        const std::string& path = words[1];
        const std::size_t name = path.rfind('/') + 1;
        const Ref<> parent = session_.find(name <= 1 ? "/" : path.substr(0, name - 1));
        const Words settings(words.begin() + 2, words.end());
        if (session_.attached)
            session_.create_there(manager(), words[0], parent, path.substr(name), settings);
        else
            session_.create(session_.runtime.type(words[0]), parent, path.substr(name), settings);
    }

    static void print_named(const std::string& name, const Value& value) {
        print_line(printable(fmt::format("{} = {}", name, value.to_text())));
    }

    void get(const Words& words) {
        const Ref<> object = session_.find(words[0]);
        session_.run_on_queue_of(object, [&] {
            if (words.size() > 1) return print_value(object.get(words[1]));
            for (const MemberInfo& each : object.members())
                if (each.readable && each.kind != TN_MEMBER_CHILD)
                    print_named(each.name, each.kind == TN_MEMBER_PROPERTY
                                               ? object.get(each.name)
                                               : Value(target_of(object, each.name)));
        });
    }

    void state(const Words& words) {
        const Ref<> object = session_.find(words[0]);
        session_.run_on_queue_of(object, [&] {
            // Reading the map as pairs keeps the members in the order in which they are listed.
            using NamedValues = std::vector<std::pair<std::string, Value>>;
            for (const auto& [name, value] : object.state().as<NamedValues>())
                print_named(name, value);
        });
    }

    void set(const Words& words) {
        session_.set(session_.find(words[0]), words[1],
                     fmt::to_string(fmt::join(std::span(words).subspan(2), " ")));
    }

    void call(const Words& words) {
        session_.call(session_.find(words[0]), words[1], {words.begin() + 2, words.end()});
    }

    void tree(const Words& words) {
        const Ref<> top = session_.find(words.empty() ? "/" : words[0]);
        const auto show_one = [](const Ref<>& object, const std::string& name, int depth) {
            print_line(
                printable(fmt::format("{:{}}{}: {}", "", 2 * depth, name, object.type_name())));
            for (const std::string& link : Members(object).names(Members::Kind::Link))
                if (const auto target = target_of(object, link); !target.empty())
                    print_line(
                        printable(fmt::format("{:{}}{} -> {}", "", 2 * depth + 2, link, target)));
        };
        walk_tree(top, show_one, top.path());
    }

    void types(const Words& words) {
        for (const auto& [name, plugin] :
             manager().call("types", words.empty() ? "" : words[0]).as<Pairs>())
            if (!plugin.empty() || !words.empty())
                print_line(printable(plugin.empty() ? name : fmt::format("{} ({})", name, plugin)));
    }

    // Runs the command `reload PLUGIN [FILE] [and PLUGIN [FILE]...]`, which replaces all the named
    // plugins at once.
    void reload(const Words& words) {
        Pairs all;
        for (auto first = words.begin();; ++first) {
            const auto last = std::find(first + (first != words.end() ? 1 : 0), words.end(), "and");
            if (first == last || last - first > 2)
                fail(TN_INVALID_ARGUMENT, "usage: reload PLUGIN [FILE] [and PLUGIN [FILE]...]");
            all.emplace_back(*first, last - first == 2 ? file_named(first[1]) : "");
            if (last == words.end()) break;
            first = last;
        }
        session_.run_in_background(
            [&, &by = manager()] { note(by.call("reload", all).as<std::string>()); });
    }

    void unload(const Words& words) { note(manager().call("unload", words[0]).as<std::string>()); }

    void stop(const Words& words) {
        const Ref<> object = session_.find(words[0]);
        session_.run_on_queue_of(object, [&] { object.stop(); });
    }

    void start(const Words& words) {
        const Ref<> object = session_.find(words[0]);
        session_.run_on_queue_of(object, [&] { object.start(); });
    }

    void remove(const Words& words) {
        Ref<> object = session_.find(words[0]);
        const std::string path = object.path();
        if (!object.parent() || object.is(app_type))
            fail(TN_INVALID_ARGUMENT, "{} cannot be deleted", words[0]);
        if (session_.attached) {
            const Ref<>& by = manager();
            walk_tree(
                object,
                [](const Ref<>& each, auto&&...) {
                    if (!each.type().is_singleton()) each.stop();
                },
                "");
            by.call("unparent", object);
            return;
        }
        session_.remove(object);
        const Weak<> left = std::exchange(object, nullptr);
        if (left.lock()) note(path + " is out of the tree, but something still holds it");
    }

    void connect(const Words& words) {
        const bool is_queued = words.size() > 4;
        if (is_queued && words[4] != "queued")
            fail(TN_INVALID_ARGUMENT, "usage: connect PATH SIGNAL PATH METHOD [queued]");
        manager().call("connect", session_.find(words[0]), words[1], session_.find(words[2]),
                       words[3], is_queued);
    }

    void disconnect(const Words& words) {
        manager().call("disconnect", session_.find(words[0]), words[1], session_.find(words[2]),
                       words[3]);
    }

    void revive(const Words& words) {
        session_.revive(manager(), session_.find(words[0]), {words.begin() + 1, words.end()});
    }

    void why(const Words& words) {
        for (const std::string& each : manager().call("why", words[0]).as<Words>())
            print_line(printable(each));
        const auto show_own = [&](const Ref<>& each, auto&&...) {
            if (each.type().plugin() == words[0])
                print_line(printable(fmt::format("{} is a {}", each.path(), each.type_name())));
        };
        walk_tree(session_.find("/"), show_own, "");
    }

    void status(const Words& words) {
        if (!words.empty() && words[0] != "json") fail(TN_INVALID_ARGUMENT, "usage: status [json]");
        print_status(manager().call("status"), !words.empty());
    }

    void follow(const Words& words) {
        followers_.push_back(cli::follow(session_.find(words[0]), words[1],
                                         words.size() > 2 ? words[2] : "", session_.main_queue));
    }

    void unfollow(const Words&) {
        session_.main_queue.drain();
        followers_.clear();
    }

    void help(const Words&) {
        for (const Command& each : commands)
            print_line(fmt::format("{:42}{}", fmt::format("{} {}", each.name, each.form),
                                   each.description));
    }

    void quit(const Words&) { has_quit_ = true; }

    Session& session_;
    const bool watches_;
    const bool has_own_files_;
    Ref<> manager_;
    std::vector<Follower> followers_;
    bool has_quit_ = false;
};

const std::array<Shell::Command, 22> Shell::commands = {{
    {"load", "FILE", "Load a plugin, or find those in a directory", &Shell::load},
    {"new", "TYPE PATH [NAME=VALUE...]", "Create an object in the tree", &Shell::create},
    {"get", "PATH [PROPERTY]", "Print a property, or all", &Shell::get},
    {"state", "PATH", "Print what a reload would carry, private members included", &Shell::state},
    {"set", "PATH PROPERTY VALUE [MORE...]", "Set a property or a link", &Shell::set},
    {"call", "PATH METHOD [ARG...]", "Call a method, and print its result", &Shell::call},
    {"tree", "[PATH]", "Show the objects and their links", &Shell::tree},
    {"types", "[TYPE]", "List the plugins' types, or those that are one", &Shell::types},
    {"reload", "PLUGIN [FILE] [and...]", "Replace a plugin's code, or several plugins' at once",
     &Shell::reload},
    {"unload", "PLUGIN", "Undo a load", &Shell::unload},
    {"stop", "PATH", "Run an object's stop hooks", &Shell::stop},
    {"start", "PATH", "Start an object that was stopped", &Shell::start},
    {"delete", "PATH", "Stop an object, and take it out of the tree", &Shell::remove},
    {"connect", "PATH SIGNAL PATH METHOD [queued]", "Connect a signal to a method",
     &Shell::connect},
    {"disconnect", "PATH SIGNAL PATH METHOD", "Undo that, also if the app file has connected them",
     &Shell::disconnect},
    {"revive", "PATH [NAME=VALUE...]", "Bring back an isolated object whose process has died",
     &Shell::revive},
    {"why", "PLUGIN", "Show what keeps a plugin mapped", &Shell::why},
    {"follow", "PATH SIGNAL [DETAIL]", "Print each emission of a signal from now on",
     &Shell::follow},
    {"unfollow", "", "Stop following signals", &Shell::unfollow},
    {"status", "[json]", "Show the plugins, their objects, the queues and the last reloads",
     &Shell::status},
    {"help", "", "Show this", &Shell::help},
    {"quit", "", "Shut down, as at the end of the input", &Shell::quit},
}};

} // namespace

int run_shell(Session& session, bool watches_plugins) {
    return Shell(session, watches_plugins).run();
}

void run_line(Session& session, const std::string& line) { Shell(session, false).run_line(line); }

int attach(const std::string& address, const RemoteOptions& options) {
    Session session;
    session.attached = connect(session.runtime, address, options);
    return session.finish(Shell(session, false, address.starts_with("unix:")).run());
}

int shell() {
    Session session;
    return session.finish(run_shell(session, false));
}

} // namespace tenon::cli
