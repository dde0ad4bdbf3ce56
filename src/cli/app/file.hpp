// An app file, checked as far as that can be done without its plugins. The format is in
// docs/app-files.md.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include <toml++/toml.h>

#include <tenon/queue.hpp>

#include "cli/commands.hpp"

namespace tenon::cli {

// A string of the file. One that is absent has no line.
struct Word {
    explicit operator bool() const noexcept { return line != 0; }

    std::string text;
    std::size_t line = 0;
};

// "object.member". Objects are known by their paths, without the first slash.
struct MemberPath {
    std::string object;
    Word member;
};

struct QueueEntry {
    Word name;
    QueueOptions options;
    Word target;
};

struct ObjectEntry {
    Word name;
    std::string path;
    std::string parent; // Empty for the root.
    Word type;
    Word plugin;
    Word queue;
    std::vector<std::pair<Word, const toml::node*>> properties;
    std::vector<std::pair<Word, std::string>> links;
};

struct ConnectionEntry {
    MemberPath from;
    MemberPath to;
    Word detail;
    Word queue;
    bool is_queued = false;
    bool is_after = false;
};

// Gathers the mistakes in a file, so that they are all shown at once.
class Mistakes {
public:
    explicit Mistakes(std::string path) : path_(std::move(path)) {}

    // A line of zero means the command line. Throws them if there are too many to go on.
    void add(std::size_t line, std::string_view cause);

    // Adds what `step` throws. False if it did.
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

    // A path that the file gives.
    std::string locate(const std::string& relative) const;

    // Both fail unless there is such an object, which may be the command's own.
    std::string object_path(std::string_view given) const;
    MemberPath member_path(const Word& given) const;

    const std::string path;
    std::string directory;
    toml::table document;

    // All in the order of the file, but a parent before its children.
    std::vector<Word> plugins;
    std::vector<Word> search;
    std::vector<QueueEntry> queues;
    std::vector<ObjectEntry> objects;
    std::map<std::string, std::size_t, std::less<>> object_indices;
    std::vector<ConnectionEntry> connections;
    std::optional<MemberPath> main;
};

} // namespace tenon::cli
