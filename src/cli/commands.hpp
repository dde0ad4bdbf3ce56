// The commands. Each gives the exit status, or throws.
#pragma once

#include <string>
#include <vector>

namespace tenon::cli {

using Words = std::vector<std::string>;

struct RunOptions {
    Words settings; // OBJECT.PROPERTY=VALUE
    bool watch = false;
    bool shell = false;
};

int new_project(const std::string& name, const std::string& language);
int inspect(const Words& paths, bool as_json);
int check(const std::string& plugin, double timeout_seconds);
int diff(const std::string& old_path, const std::string& new_path);
int call(const std::string& plugin, const std::string& type, const std::string& method,
         const Words& arguments, const Words& settings);
int ffi(const std::string& library, const std::string& signature, const Words& arguments);
int run(const std::string& path, const RunOptions& options);
int shell();
int graph(const Words& paths);

} // namespace tenon::cli
