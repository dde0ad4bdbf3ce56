// Parses the command line of `tenon`, and runs the chosen subcommand.
#include <algorithm>
#include <clocale>
#include <iostream>

#include <CLI/CLI.hpp>
#include <unistd.h>

#include "cli/app/run.hpp"
#include "cli/call.hpp"
#include "cli/check/check.hpp"
#include "cli/common/crash.hpp"
#include "cli/common/output.hpp"
#include "cli/graph.hpp"
#include "cli/inspect.hpp"
#include "cli/manual.hpp"
#include "cli/new.hpp"
#include "cli/shell/shell.hpp"

namespace tenon::cli {
namespace {

// CLI11 splits an argument such as "[1, 2]" into items, and drops the argument "++". To prevent
// both, this character is put before those arguments and removed after parsing.
constexpr char escape_mark = '\x01';

std::string without_escape_mark(std::string word) {
    return word.starts_with(escape_mark) ? word.erase(0, 1) : word;
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "tenon " TENON_VERSION, "Print the version and exit");
        app_.add_flag_callback("--manual",
                               [this] {
                                   std::cout << manual_page(app_);
                                   throw CLI::Success();
                               })
            ->group("");
        app_.require_subcommand(0, 1);
        app_.footer("Examples:\n"
                    "  tenon new hello && cd hello && cmake -B build && cmake --build build\n"
                    "  tenon run app.toml --watch\n"
                    "  tenon call --help");
        add_commands_for_authors();
        add_commands_that_run();
    }

    int run(Words words) {
        for (std::string& each : words)
            if (each.starts_with('[') || each.starts_with(escape_mark) || each == "++")
                each.insert(0, 1, escape_mark);
        if (!words.empty() && words[0] == "help") {
            words.erase(words.begin());
            words.emplace_back("--help");
        }
        try {
            refuse_unknown_command(words);
            std::ranges::reverse(words);
            app_.parse(words);
            if (app_.get_subcommands().empty()) throw CLI::RequiredError("A command");
        } catch (const CLI::ParseError& error) {
            if (error.get_exit_code() == 0)
                return app_.exit(error) == 0 && std::cout.flush() ? 0 : 1;
            const auto chosen = app_.get_subcommands();
            print_error(error.what());
            note(fmt::format("See `tenon {}--help`.",
                             chosen.empty() ? "" : chosen[0]->get_name() + ' '));
            return 2;
        }
        return actions_.at(app_.get_subcommands().front())();
    }

private:
    void refuse_unknown_command(const Words& words) const {
        Words names;
        for (const CLI::App* each : app_.get_subcommands(nullptr))
            names.push_back(each->get_name());
        if (!words.empty() && !words[0].starts_with('-') &&
            std::ranges::count(names, words[0]) == 0)
            throw CLI::ValidationError(fmt::format("there is no command {}{}",
                                                   without_escape_mark(words[0]),
                                                   suggest_names(words[0], names)));
    }

    void command(const char* name, const char* description, const char* examples,
                 std::function<int()> action) {
        command_ = app_.add_subcommand(name, description);
        command_->footer(std::string("Examples:\n") + examples);
        actions_[command_] = std::move(action);
    }

    template <class T> CLI::Option* argument(const char* name, T& value, const char* description) {
        return command_->add_option(name, value, description)
            ->transform(without_escape_mark)
            ->type_name("");
    }

    void settings_option(const char* form, const char* description) {
        const auto has_name = [form](const std::string& setting) {
            return setting.find('=') == std::string::npos
                       ? fmt::format("expected {}, not {}", form, setting)
                       : "";
        };
        argument("--set", options_.settings, description)
            ->type_name(form)
            ->allow_extra_args(false)
            ->check(has_name);
    }

    void timeout_option(double& timeout, const char* description) {
        argument("--timeout", timeout, description)
            ->type_name("SECONDS")
            ->check([](const std::string& text) {
                const double seconds = std::strtod(text.c_str(), nullptr);
                return seconds > 0 && seconds <= 86400 ? ""
                                                       : "expected a number above 0, up to 86400";
            });
    }

    std::array<CLI::Option*, 3> tls_options(TlsFiles& files) {
        return {argument("--certificate", files.certificate, "For TCP, this process's certificate")
                    ->type_name("FILE"),
                argument("--key", files.key, "For TCP, its private key")->type_name("FILE"),
                argument("--authority", files.authority,
                         "For TCP, the certificates that may sign a peer's")
                    ->type_name("FILE")};
    }

    void add_commands_for_authors() {
        command("new", "Make a project with an interface, a plugin, a test and an app file",
                "  tenon new hello\n  tenon new ~/src/meter --lang c",
                [this] { return new_project(first_, language_); });
        argument("NAME", first_, "The plugin's name, or the path of a new directory of that name")
            ->required();
        argument("--lang", language_, "The language; c++ by default")
            ->check(CLI::IsMember({"c++", "c"}));

        command("inspect", "Show everything in plugins, without running their code",
                "  tenon inspect build/libhello.so\n  tenon inspect build --json",
                [this] { return inspect(rest_, as_json_); });
        argument("PATH", rest_, "Plugins, or directories of them")->required();
        command_->add_flag("--json", as_json_, "Print an array of objects, for programs");

        command(
            "check",
            "Load, use, reload and unload a plugin in a child process, and report its hazards",
            "  tenon check build/libhello.so\n  tenon check build/libhello.so --script calls.txt",
            [this] { return check({first_, second_, timeout_}); });
        argument("PLUGIN", first_, "The plugin's file")->required();
        argument("--script", second_,
                 "Commands of the shell that use the plugin, before it is reloaded")
            ->type_name("FILE");
        timeout_option(timeout_, "The most that one step may take; 10 by default");

        command("diff", "Show what has changed, and whether NEW can replace OLD live",
                "  tenon diff /usr/lib/libhello.so build/libhello.so", [this] {
                    rest_.insert(rest_.begin(), {first_, second_});
                    return diff(rest_);
                });
        argument("OLD", first_, "The plugin that is running")->required();
        argument("NEW", second_, "Its successor")->required();
        argument("MORE", rest_,
                 "Further pairs of OLD and NEW, which are reloaded together with it");

        command("graph",
                "Draw plugins' types and interfaces, or an app's objects, in Graphviz's DOT",
                "  tenon graph build | dot -Tsvg >types.svg\n  tenon graph app.toml",
                [this] { return graph(rest_); });
        argument("PATH", rest_, "Plugins, directories of them, or app files named *.toml")
            ->required();
    }

    void add_commands_that_run() {
        command("call", "Create an object, call one method and print its result",
                "  tenon call build/libhello.so hello.Greeter greet world --set count=41",
                [this] { return call(first_, second_, third_, rest_, options_.settings); });
        argument("PLUGIN", first_, "The plugin's file")->required();
        argument("TYPE", second_, "One of its types")->required();
        argument("METHOD", third_, "A method of that")->required();
        argument("ARG", rest_, "Its arguments. Put -- before PLUGIN if one looks like an option");
        settings_option("NAME=VALUE", "Give a constructor argument, or set a property first");

        command("ffi", "Call a C function of any library and print its result",
                "  tenon ffi libm.so.6 'f64 pow(f64, f64)' 2 10\n"
                "  tenon ffi libz.so.1 'u64 crc32(u64, list<u8>, u32)' 0 tenon 5",
                [this] { return ffi(first_, second_, rest_); });
        argument("LIBRARY", first_, "A path with a slash, or a name for the dynamic linker")
            ->required();
        argument("SIGNATURE", second_, "The result, the name and the types of the arguments")
            ->required();
        argument("ARG", rest_, "Its arguments. Put -- before LIBRARY if one looks like an option");

        command("run",
                "Build the objects of an app file, and call its main or serve until a signal",
                "  tenon run app.toml --watch\n  tenon run app.toml --set greeter.name=Ada --shell",
                [this] { return cli::run(first_, options_); });
        argument("APP", first_, "The app file")->required();
        settings_option("OBJECT.PROPERTY=VALUE",
                        "Set a constructor argument, a property or a link, whatever the file says");
        command_->add_flag("--watch", options_.watch, "Reload each plugin whenever it is rebuilt");
        command_->add_flag("--shell", options_.shell,
                           "Read the shell's commands, in place of serving");
        CLI::Option* const listen =
            argument("--listen", options_.listen,
                     "Let other processes use the objects, at unix:PATH or tcp:HOST:PORT")
                ->type_name("ADDRESS");
        argument("--root", options_.root, "Serve only this object's subtree; TCP needs it")
            ->type_name("PATH")
            ->needs(listen);
        for (CLI::Option* each : tls_options(options_.tls)) each->needs(listen);
        command_
            ->add_flag("--allow-code", options_.allow_code,
                       "Let peers over TCP load and reload plugins, and read whole states")
            ->needs(listen);
        command_
            ->add_flag("--concurrent", options_.concurrent,
                       "Serve on other threads, even during main; the objects need locks")
            ->needs(listen);

        command("attach", "Use the shell on a process that is listening",
                "  tenon attach unix:app.socket\n  echo status json | tenon attach unix:app.socket",
                [this] {
                    remote_.timeout = std::chrono::duration<double>(request_timeout_);
                    return attach(first_, remote_);
                });
        argument("ADDRESS", first_, "unix:PATH, or tcp:HOST:PORT")->required();
        tls_options(remote_.tls);
        argument("--server-name", remote_.server_name,
                 "The name in the server's certificate, if it is not HOST")
            ->type_name("NAME");
        timeout_option(request_timeout_, "The most that one request may take; 30 by default");

        command("shell", "Load plugins and use their objects, from a terminal or a script",
                "  tenon shell\n  echo help | tenon shell", shell);
    }

    CLI::App app_{"Make, examine and run programs of plugins", "tenon"};
    CLI::App* command_ = nullptr; // argument() adds its options to this subcommand.
    std::map<const CLI::App*, std::function<int()>> actions_;

    std::string first_;
    std::string second_;
    std::string third_;
    Words rest_;
    std::string language_ = "c++";
    bool as_json_ = false;
    double timeout_ = 10;
    double request_timeout_ = 30;
    RunOptions options_;
    RemoteOptions remote_;
};

} // namespace
} // namespace tenon::cli

int main(int argc, char** argv) try {
    // libedit needs the user's locale. No other thread exists yet.
    std::setlocale(LC_CTYPE, ""); // NOLINT(*-mt-unsafe)
    tenon::cli::report_crashes(STDERR_FILENO);
    return tenon::cli::CommandLine().run({argv + 1, argv + argc});
} catch (const std::exception& error) {
    tenon::cli::print_error(error);
    return 1;
}
