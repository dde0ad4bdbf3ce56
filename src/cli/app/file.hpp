// Parses an app file, the TOML file that `tenon run` reads, and makes every check that needs no
// plugin. docs/app-files.md describes the format.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>

#include <toml++/toml.h>

#include <tenon/remote.hpp>

#include "cli/common/words.hpp"

namespace tenon::cli {

// Holds a string from the file with its line number. The line is zero if the file omits the string.
struct SourceText {
    explicit operator bool() const noexcept { return line != 0; }

    std::string text;
    std::size_t line = 0;
};

// Holds a parsed "object.member". `object` is the object's path without the leading slash.
struct MemberPath {
    std::string object;
    SourceText member;
};

struct QueueEntry {
    SourceText name;
    QueueOptions options;
    SourceText target;
};

struct RemoteEntry {
    SourceText name;
    SourceText address;
    RemoteOptions options;
};

struct ObjectEntry {
    SourceText name;
    std::string path;
    std::string parent; // The parent's path is empty if the parent is the root.
    SourceText type;
    SourceText plugin;
    SourceText queue;
    std::vector<std::pair<SourceText, const toml::node*>> properties;
    std::vector<std::pair<SourceText, std::string>> links;

    // An object of another app has these two instead of the fields from `type` on.
    SourceText remote{};
    SourceText remote_path{};
};

struct ConnectionEntry {
    MemberPath from;
    MemberPath to;
    SourceText detail;
    SourceText queue;
    bool is_queued = false;
    bool is_after = false;
};

// An error that knows its own line, such as that of one field in a value of many lines.
struct ErrorAtLine : std::runtime_error {
    ErrorAtLine(std::size_t at, const std::string& cause) : std::runtime_error(cause), line(at) {}

    std::size_t line;
};

// Collects the mistakes in an app file, so that the user sees them all at once.
class Mistakes {
public:
    explicit Mistakes(std::string path) : path_(std::move(path)) {}

    // Records a mistake. Line zero means a --set option on the command line. Throws all the
    // mistakes once there are too many to continue.
    void add(std::size_t line, std::string_view cause);

    // Runs `step`. If it throws, records the error as a mistake at `line`, or at the line of an
    // ErrorAtLine, and returns false.
    bool attempt(std::size_t line, const std::function<void()>& step);

    void throw_if_any() const;

private:
    std::string path_;
    std::multimap<std::size_t, std::string> by_line_;
};

struct AppFile {
    explicit AppFile(std::string file_path);
    AppFile(const AppFile&) = delete;
    AppFile& operator=(const AppFile&) = delete;
    ~AppFile() = default;

    // Resolves a path that the app file gives against the app file's directory.
    std::string locate(const std::string& relative) const;

    // These two functions parse "object" and "object.member". They throw unless the object is
    // declared in the file or is the built-in object "tenon".
    std::string object_path(std::string_view given) const;
    MemberPath member_path(const SourceText& given) const;

    const std::string path;
    std::string directory;
    toml::table document;

    // The vectors below keep the order of the file, except that a parent always precedes its
    // children.
    std::vector<SourceText> plugins;
    std::vector<SourceText> isolated;
    std::optional<std::chrono::duration<double>> isolated_timeout;
    std::vector<SourceText> search;
    std::vector<RemoteEntry> remotes;
    std::vector<QueueEntry> queues;
    std::vector<ObjectEntry> objects;
    std::map<std::string, std::size_t, std::less<>> object_indices;
    std::vector<ConnectionEntry> connections;
    std::optional<MemberPath> main;
    std::optional<MemberPath> loop;
};

} // namespace tenon::cli
