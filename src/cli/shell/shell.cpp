#include "cli/shell/shell.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/common/members.hpp"
#include "cli/common/output.hpp"
#include "cli/shell/input.hpp"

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
    Shell(Session& session, bool watches)
        : session_(session), runtime_(session.runtime), watches_(watches) {}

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
    static const std::array<Command, 16> commands;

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

    Words complete(const Words& before, const std::string& start) const {
        using enum Members::Kind;
        if (before.empty()) return command_names();
        const Words wanted = split_words(std::string(command_named(before[0]).form));
        std::string kind = wanted.at(std::min(before.size(), wanted.size()) - 1);
        std::erase_if(kind, [](char each) { return each == '[' || each == ']' || each == '.'; });
        Words found;
        if (kind == "and") kind = before.back() == "and" ? "PLUGIN" : "FILE";
        if (kind == "FILE") return files_starting(start);
        if (kind == "METHOD") return Members(session_.find(before[1])).names(Method);
        if (kind == "PROPERTY")
            return names_of(Members(session_.find(before[1])), {Property, Link}, "");
        if (kind == "NAME=VALUE")
            return names_of(Members(runtime_.type(before[1])), {Argument, Property, Link}, "=");
        if (kind == "TYPE")
            for (const Type& each : runtime_.types()) found.push_back(each.name());
        else if (kind == "PLUGIN")
            for (const Plugin& each : runtime_.plugins()) found.push_back(each.name());
        else
            walk_tree(
                runtime_.root(),
                [&](const Ref<>& each, auto&&...) { found.push_back(each.path()); }, "");
        return found;
    }

    static Words names_of(const Members& members, std::initializer_list<Members::Kind> kinds,
                          const char* ending) {
        std::set<std::string> names;
        for (const Members::Kind kind : kinds)
            for (const std::string& each : members.names(kind)) names.insert(each + ending);
        return {names.begin(), names.end()};
    }

    // Returns a plugin by name, and remembers it. The runtime forgets an unloaded plugin, but the
    // user may still ask `why` that plugin stays mapped.
    Plugin plugin_named(const std::string& name) {
        if (!plugins_.contains(name)) plugins_.emplace(name, runtime_.plugin(name));
        return plugins_.at(name);
    }

    void load(const Words& words) {
        if (std::error_code ignored; std::filesystem::is_directory(words[0], ignored)) {
            for (const Plugin& each : runtime_.scan(words[0]))
                note(fmt::format("found {} {}", each.name(), each.version()));
            return;
        }
        const Plugin plugin = runtime_.load(words[0]);

        note(fmt::format("loaded {} {}", plugin.name(), plugin.version()));
    }

    void create(const Words& words) {
        const std::string& path = words[1];
        const std::size_t name = path.rfind('/') + 1;
        const Ref<> parent = name <= 1 ? runtime_.root() : session_.find(path.substr(0, name - 1));
        session_.create(runtime_.type(words[0]), parent, path.substr(name),
                        {words.begin() + 2, words.end()});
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
                    print_named(each.name, object.get(each.name));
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
                if (const auto target = object.get<std::string>(link); !target.empty())
                    print_line(
                        printable(fmt::format("{:{}}{} -> {}", "", 2 * depth + 2, link, target)));
        };
        walk_tree(top, show_one, top.path());
    }

    void types(const Words& words) {
        const std::vector<Type> all = runtime_.types(words.empty() ? nullptr : words[0].c_str());
        // The list may be empty because the name is unknown. If so, this look-up throws an error
        // that says so.
        if (all.empty() && !words.empty()) runtime_.type(words[0]);
        for (const Type& each : all)
            if (!each.plugin().empty() || !words.empty())
                print_line(printable(each.plugin().empty()
                                         ? each.name()
                                         : fmt::format("{} ({})", each.name(), each.plugin())));
    }

    // Runs the command `reload PLUGIN [FILE] [and PLUGIN [FILE]...]`, which replaces all the named
    // plugins at once.
    void reload(const Words& words) {
        std::vector<Replacement> all;
        for (auto first = words.begin();; ++first) {
            const auto last = std::find(first + (first != words.end() ? 1 : 0), words.end(), "and");
            if (first == last || last - first > 2)
                fail(TN_INVALID_ARGUMENT, "usage: reload PLUGIN [FILE] [and PLUGIN [FILE]...]");
            all.emplace_back(plugin_named(*first), last - first == 2 ? first[1].c_str() : nullptr);
            if (last == words.end()) break;
            first = last;
        }
        session_.run_in_background([&] { note(runtime_.reload(all).text()); });
    }

    void unload(const Words& words) { note(plugin_named(words[0]).unload().text()); }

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
        session_.remove(object);
        const Weak<> left = std::exchange(object, nullptr);
        if (left.lock()) note(path + " is out of the tree, but something still holds it");
    }

    void why(const Words& words) {
        const Report report = plugin_named(words[0]).holders();
        if (report.unmapped()) print_line(printable(words[0] + " is not mapped"));
        for (const Holder& each : report.holders())
            print_line(
                printable(fmt::format("{} {} is held by {}", words[0], each.version, each.text)));
        const auto show_own = [&](const Ref<>& each, auto&&...) {
            if (each.type().plugin() == words[0])
                print_line(printable(fmt::format("{} is a {}", each.path(), each.type_name())));
        };
        walk_tree(runtime_.root(), show_own, "");
    }

    void help(const Words&) {
        for (const Command& each : commands)
            print_line(fmt::format("{:34}{}", fmt::format("{} {}", each.name, each.form),
                                   each.description));
    }

    void quit(const Words&) { has_quit_ = true; }

    Session& session_;
    const Runtime& runtime_;
    const bool watches_;
    std::map<std::string, Plugin> plugins_;
    bool has_quit_ = false;
};

const std::array<Shell::Command, 16> Shell::commands = {{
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
    {"why", "PLUGIN", "Show what keeps a plugin mapped", &Shell::why},
    {"help", "", "Show this", &Shell::help},
    {"quit", "", "Shut down, as at the end of the input", &Shell::quit},
}};

} // namespace

int run_shell(Session& session, bool watches_plugins) {
    return Shell(session, watches_plugins).run();
}

void run_line(Session& session, const std::string& line) { Shell(session, false).run_line(line); }

int shell() {
    Session session;
    return session.finish(run_shell(session, false));
}

} // namespace tenon::cli
