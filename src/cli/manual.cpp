#include "cli/manual.hpp"

#include <fmt/format.h>

namespace tenon::cli {
namespace {

std::string roff(std::string_view text) {
    std::string escaped;
    for (const char each : text)
        escaped += each == '-' ? "\\-" : each == '\'' ? "\\(aq" : std::string(1, each);
    return escaped;
}

std::string examples_of(const CLI::App& app) {
    const std::string footer = app.get_footer();
    return fmt::format(".PP\n.EX\n{}\n.EE\n", roff(footer.substr(footer.find('\n') + 1)));
}

std::string section_on(const CLI::App& command) {
    std::string usage;
    std::string entries;
    for (const CLI::Option* each : command.get_options()) {
        if (each == command.get_help_ptr()) continue;
        const std::string value = each->get_items_expected_max() > 0 ? each->get_type_name() : "";
        const std::string name = each->get_name() + (each->get_allow_extra_args() ? "..." : "") +
                                 (value.empty() ? "" : " ") + value.substr(value.starts_with(':'));
        usage += each->get_required() ? fmt::format(" {}", name) : fmt::format(" [{}]", name);
        entries += fmt::format(".TP\n.B {}\n{}.\n", roff(name), roff(each->get_description()));
    }
    return fmt::format(".SS tenon {}{}\n{}.\n{}{}", command.get_name(), roff(usage),
                       roff(command.get_description()), entries, examples_of(command));
}

} // namespace

std::string manual_page(const CLI::App& app) {
    std::string commands;
    for (const CLI::App* each : app.get_subcommands(nullptr)) commands += section_on(*each);
    return fmt::format(R"(.TH TENON 1 "" "tenon {}"
.SH NAME
tenon \- {}
.SH SYNOPSIS
.B tenon
.I command
.RI [ argument ...]
.SH DESCRIPTION
Results go to standard output, and everything else to standard error.
The pages command.md and app\-files.md of Tenon\(aqs manual say more.
{}.SH COMMANDS
{}.SH ENVIRONMENT
.TP
.B TENON_PLUGIN_PATH
Directories, separated by colons, whose plugins load when they are first used.
.TP
.B NO_COLOR
Unless it is empty, a terminal gets no colours.
.SH EXIT STATUS
0 for success, 1 for a failure or a finding, and 2 for a mistake in the command line.
An object may choose another.
)",
                       TENON_VERSION, app.get_description(), examples_of(app), commands);
}

} // namespace tenon::cli
