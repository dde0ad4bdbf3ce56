#include "cli/new.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "cli/common/output.hpp"

namespace tenon::cli {
namespace {

namespace fs = std::filesystem;

struct Template {
    std::string_view language; // The value "any" means that every language uses the file.
    const char* file;
    const char* text;
};

constexpr Template templates[] = {
#include "templates.inc"
};

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
}

// Returns the HINTS clause with which the new project's find_package() finds this installation of
// Tenon. Returns "" for /usr and /usr/local, which CMake searches anyway.
std::string hint_for_cmake() {
    const std::string prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    return prefix == "/usr" || prefix == "/usr/local" ? ""
                                                      : fmt::format(" HINTS [==[{}]==]", prefix);
}

void write_project(const fs::path& directory, const std::string& name,
                   const std::string& language) {
    for (const auto& [wanted, file, pattern] : templates) {
        if (wanted != "any" && wanted != language) continue;
        std::string text = pattern;
        replace_all(text, "@name@", name);
        replace_all(text, "@language@", language == "c" ? "C" : "CXX");
        replace_all(text, "@suffix@", language == "c" ? "c" : "cpp");
        replace_all(text, "@hint@", hint_for_cmake());
        if (!(std::ofstream(directory / file) << text << std::flush))
            fail_errno("cannot write " + (directory / file).native());
    }
}

} // namespace

int new_project(const std::string& name, const std::string& language) {
    fs::path directory = fs::absolute(name.empty() ? "/" : name).lexically_normal();
    if (!directory.has_filename()) directory = directory.parent_path();
    const std::string plugin = directory.filename();
    const auto is_allowed = [](char each) {
        return (each > 0 && std::isalnum(each)) || each == '_' || each == '-';
    };
    if (plugin.empty() || plugin[0] == '-' || !std::ranges::all_of(plugin, is_allowed))
        fail(TN_INVALID_ARGUMENT,
             "\"{}\" cannot be a plugin's name; use ASCII letters and digits, _ and -", plugin);

    std::error_code error;
    const bool is_new = fs::create_directory(directory, error);
    if (error) fail(TN_SYSTEM, "cannot create {}: {}", name, error.message());
    if (!fs::is_empty(directory)) fail(TN_ALREADY_EXISTS, "{} exists, and is not empty", name);
    try {
        write_project(directory, plugin, language);
    } catch (...) {
        for (const Template& each : templates) fs::remove(directory / each.file, error);
        if (is_new) fs::remove(directory, error);
        throw;
    }
    note(fmt::format("Made the project {}. In {}, build it and run it:", plugin, name));
    note("  cmake -B build && cmake --build build");
    note("  tenon run app.toml --watch");
    return 0;
}

} // namespace tenon::cli
