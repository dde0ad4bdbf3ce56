#include "cli/common/output.hpp"

#include <cstdio>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "base/suggest.hpp"

namespace tenon::cli {
namespace {

std::string coloured(int descriptor, const char* style, std::string_view text) {
    const auto variable = [](const char* name) -> std::string_view {
        const char* const value = secure_getenv(name);
        return value ? value : "";
    };
    if (!isatty(descriptor) || !variable("NO_COLOR").empty() || variable("TERM") == "dumb")
        return std::string(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", style, text);
}

bool write_line(std::FILE* stream, std::string line) noexcept {
    line += '\n';
    return std::fwrite(line.data(), 1, line.size(), stream) == line.size() &&
           std::fflush(stream) == 0;
}

} // namespace

// fmt's "{:?}" does the escaping. It also adds quotes around the text and escapes quotes and
// backslashes, all of which the loop undoes.
std::string printable(std::string_view text) {
    const std::string quoted = fmt::format("{:?}", text);
    std::string plain;
    for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
        if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
        plain += quoted[i];
    }
    return plain;
}

std::string suggest_names(std::string_view wanted, const std::vector<std::string>& names) {
    std::string close = core::suggest(wanted, {names.begin(), names.end()});
    if (!close.empty() || names.empty() || names.size() > 12) return close;
    return fmt::format("; there {} {}", names.size() == 1 ? "is" : "are", fmt::join(names, ", "));
}

std::string heading(std::string_view text) { return coloured(STDOUT_FILENO, "1", printable(text)); }

void print_line(std::string_view text) {
    if (!write_line(stdout, std::string(text))) fail_errno("cannot write the result");
}

void print_value(const Value& value) {
    const std::string text = value.to_text();
    if (!isatty(STDOUT_FILENO)) return print_line(text);
    std::string shown;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
        end = std::min(text.find_first_of("\n\t", start), text.size());
        shown.append(printable(text.substr(start, end - start))).append(text, end, 1);
    }
    print_line(shown);
}

void note(std::string_view text) { write_line(stderr, printable(text)); }

void print_error(std::string_view text) {
    write_line(stderr, coloured(STDERR_FILENO, "1;31", "tenon:") + ' ' + printable(text));
}

void print_error(const std::exception& error) {
    const auto* const several = dynamic_cast<const Problems*>(&error);
    if (!several) return print_error(error.what());
    for (const std::string& each : several->messages) print_error(each);
}

} // namespace tenon::cli
