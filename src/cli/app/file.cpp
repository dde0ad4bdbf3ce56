#include "cli/app/file.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "cli/common/output.hpp"
#include "cli/common/session.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{16} << 20;
constexpr std::size_t max_mistakes = 20;
constexpr std::size_t max_nesting = 64;
constexpr std::size_t max_key_parts = 4096;

std::string read_text(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text;
    for (char chunk[65536]; file.read(chunk, sizeof chunk), file.gcount() > 0;) {
        text.append(chunk, static_cast<std::size_t>(file.gcount()));
        if (text.size() > max_file_bytes)
            fail(TN_LIMIT, "{}: an app file has {} MiB at most", path, max_file_bytes >> 20);
    }
    if (!file.eof()) fail_errno("cannot read " + path);
    return text;
}

// Returns the length of the string or the comment that `text` begins with, or else zero.
std::size_t quoted_length(std::string_view text) {
    if (text[0] == '#') return std::min(text.find('\n'), text.size());
    if (text[0] != '"' && text[0] != '\'') return 0;
    const bool is_long = text.starts_with(std::string(3, text[0]));
    const std::string_view quotes = text.substr(0, is_long ? 3 : 1);
    std::size_t at = quotes.size();
    while (at < text.size() && !text.substr(at).starts_with(quotes))
        at += text[0] == '"' && text[at] == '\\' ? 2 : 1;
    // A long string may end with quotes of its own.
    return std::min(is_long ? text.find_first_not_of(text[0], at) : at + 1, text.size());
}

// Throws if a value lies under too many parts of dotted keys, counting the keys of the inline
// tables around it. toml++ would overflow the stack on such a value.
void limit_dots(const std::string& path, std::string_view text) {
    std::vector<std::size_t> outer = {0}; // For each open bracket, this has the dots around it.
    std::size_t dots = 0;
    std::size_t key_dots = 0;
    for (std::size_t i = 0; i < text.size();
         i += std::max<std::size_t>(quoted_length(text.substr(i)), 1)) {
        const char each = text[i];
        if (each == '{' || each == '[') outer.push_back(outer.back() + key_dots);
        if ((each == '}' || each == ']') && outer.size() > 1) outer.pop_back();
        if (std::string_view("={}[],\n").find(each) != std::string_view::npos)
            key_dots = each == '=' ? dots : 0, dots = 0;
        if (each == '.' && outer.back() + ++dots >= max_key_parts)
            fail(TN_LIMIT, "{}:{}: a key has {} parts at most, with those of the tables around it",
                 path, std::ranges::count(text.substr(0, i), '\n') + 1, max_key_parts);
    }
}

std::size_t line_of(const toml::node& node) { return node.source().begin.line; }

using Entries = std::vector<std::pair<SourceText, const toml::node*>>;

class FileReader {
public:
    explicit FileReader(AppFile& app) : app_(app), mistakes_(app.path) {}

    void run() {
        const toml::table& top = app_.document;
        if (const auto* const format = get<std::int64_t>(top, "format", "an integer");
            format && *format != 1) {
            mistakes_.add(line_of(*format),
                          fmt::format("the file is in format {}, and this version of "
                                      "tenon reads format 1",
                                      format->get()));
            mistakes_.throw_if_any();
        }
        allow_only(top, top_keys_);
        app_.plugins = strings_at(top, "plugins");
        app_.search = strings_at(top, "search");
        app_.isolated = strings_at(top, "isolated");
        read_timeout(top, "isolated_timeout", app_.isolated_timeout);
        read_remotes(top);
        read_queues(top);
        read_objects(top, "objects", "", 1);
        for (const auto& [index, name, target] : links_)
            mistakes_.attempt(target.line,
                              [&, &links = app_.objects[index].links, &link = name, &to = target] {
                                  links.emplace_back(link, app_.object_path(to.text));
                              });
        if (const auto* const all =
                get<toml::array>(top, "connections", "an array; write [[connections]]"))
            for (const toml::node& each : *all)
                if (const auto* const table = as<toml::table>(each, "a connection", "a table"))
                    read_connection(*table);
        if (const SourceText main = string_at(top, "main"))
            mistakes_.attempt(main.line, [&] { app_.main = app_.member_path(main); });
        if (const SourceText loop = string_at(top, "loop"))
            mistakes_.attempt(loop.line, [&] { app_.loop = app_.member_path(loop); });
        mistakes_.throw_if_any();
    }

private:
    template <class T>
    auto as(const toml::node& node, std::string_view what, const char* wanted)
        -> decltype(node.as<T>()) {
        if (!node.is<T>()) {
            std::ostringstream found;
            found << node.type();
            mistakes_.add(line_of(node), fmt::format("{} is of the type {}, and must be {}", what,
                                                     found.str(), wanted));
        }
        return node.as<T>();
    }

    template <class T>
    auto get(const toml::table& table, const char* key, const char* wanted)
        -> decltype(table.as<T>()) {
        const toml::node* const node = table.get(key);
        return node ? as<T>(*node, key, wanted) : nullptr;
    }

    bool flag(const toml::table& table, const char* key) {
        const auto* const found = get<bool>(table, key, "true or false");
        return found && found->get();
    }

    // Records a mistake if `text` contains a NUL, because the C API would cut the text off there.
    SourceText without_nul(std::string_view text, std::size_t line) {
        if (text.find('\0') != std::string_view::npos)
            mistakes_.add(line, "a name or a path cannot hold a NUL");
        return {std::string(text), line};
    }

    SourceText string_in(const toml::node& node, std::string_view what) {
        const auto* const text = as<std::string>(node, what, "a string");
        if (text && text->get().empty())
            mistakes_.add(line_of(node), fmt::format("{} is empty", what));
        return text && !text->get().empty() ? without_nul(text->get(), line_of(node))
                                            : SourceText();
    }

    SourceText string_at(const toml::table& table, const char* key) {
        return table.contains(key) ? string_in(*table.get(key), key) : SourceText();
    }

    SourceText required_string(const toml::table& table, const char* key, std::string_view owner,
                               std::size_t line) {
        if (!table.contains(key))
            mistakes_.add(line, fmt::format("{} needs the key {}", owner, key));
        return string_at(table, key);
    }

    std::vector<SourceText> strings_at(const toml::table& table, const char* key) {
        std::vector<SourceText> found;
        if (const auto* const array = get<toml::array>(table, key, "an array of strings"))
            for (const toml::node& each : *array)
                if (SourceText text = string_in(each, fmt::format("an item of {}", key)))
                    found.push_back(std::move(text));
        return found;
    }

    // Returns the entries of the table `key`, in the order in which the file lists them.
    Entries entries(const toml::table& parent, const char* key) {
        std::map<toml::source_position, Entries::value_type> by_position;
        if (const auto* const table = get<toml::table>(parent, key, "a table"))
            for (const auto& [name, node] : *table)
                by_position[name.source().begin] = {
                    without_nul(name.str(), name.source().begin.line), &node};
        Entries found;
        found.reserve(by_position.size());
        for (auto& [position, entry] : by_position) found.push_back(std::move(entry));
        return found;
    }

    void allow_only(const toml::table& table, const Words& keys) {
        for (const auto& [name, node] : table) {
            if (std::ranges::count(keys, name.str()) > 0) continue;
            const bool is_misplaced = std::ranges::count(top_keys_, name.str()) > 0;
            mistakes_.add(name.source().begin.line,
                          fmt::format("there is no key {} here{}", name.str(),
                                      is_misplaced ? "; it belongs above the first table"
                                                   : suggest_names(name.str(), keys)));
        }
    }

    SourceText queue_named(const toml::table& table, const char* key) {
        SourceText name = string_at(table, key);
        if (name && !queue_names_.contains(name.text))
            mistakes_.add(name.line, fmt::format("there is no queue {}{}", name.text,
                                                 suggest_names(name.text, {queue_names_.begin(),
                                                                           queue_names_.end()})));
        return name;
    }

    template <class Timeout>
    void read_timeout(const toml::table& table, const char* key, Timeout& timeout) {
        const toml::node* const node = table.get(key);
        if (!node) return;
        const double seconds = node->value_or(0.0);
        if (node->is_number() && seconds >= 1e-3)
            timeout = std::chrono::duration<double>(seconds);
        else
            mistakes_.add(line_of(*node),
                          fmt::format("{} must be a number of seconds, from 0.001 to inf", key));
    }

    void read_remotes(const toml::table& top) {
        for (const auto& [name, node] : entries(top, "remotes")) {
            const auto* const table = as<toml::table>(*node, "the remote " + name.text, "a table");
            if (!table) continue;
            allow_only(*table,
                       {"address", "certificate", "key", "authority", "server_name", "timeout"});
            const auto file = [&](const char* key) {
                const SourceText path = string_at(*table, key);
                return path ? app_.locate(path.text) : "";
            };
            RemoteEntry& remote = app_.remotes.emplace_back(RemoteEntry{
                name,
                required_string(*table, "address", "the remote " + name.text, name.line),
                {{file("certificate"), file("key"), file("authority")},
                 string_at(*table, "server_name").text,
                 true}});
            read_timeout(*table, "timeout", remote.options.timeout);
            if (std::string& address = remote.address.text; address.starts_with("unix:"))
                address =
                    "unix:" +
                    (std::filesystem::path(app_.path).parent_path() / address.substr(5)).native();
        }
    }

    void read_remote_object(const toml::table& table, ObjectEntry entry) {
        for (const auto& [key, node] : table)
            if (key != "remote" && key != "path")
                mistakes_.add(
                    key.source().begin.line,
                    fmt::format(
                        "an object of another app has only the keys remote and path, not {}",
                        key.str()));
        entry.remote =
            required_string(table, "remote", "the object " + entry.path, entry.name.line);
        entry.remote_path =
            required_string(table, "path", "the object " + entry.path, entry.name.line);
        Words names;
        for (const RemoteEntry& each : app_.remotes) names.push_back(each.name.text);
        if (entry.remote && std::ranges::count(names, entry.remote.text) == 0)
            mistakes_.add(entry.remote.line,
                          fmt::format("there is no remote {}{}", entry.remote.text,
                                      suggest_names(entry.remote.text, names)));
        app_.objects.push_back(std::move(entry));
    }

    void read_queues(const toml::table& top) {
        const Entries all = entries(top, "queues");
        for (const auto& [name, node] : all)
            if (!queue_names_.insert(name.text).second)
                mistakes_.add(name.line, "the queue main is built in");
        for (const auto& [name, node] : all) {
            const auto* const table = as<toml::table>(*node, "the queue " + name.text, "a table");
            if (!table) continue;
            allow_only(*table, {"concurrent", "priority", "target"});
            QueueEntry& queue = app_.queues.emplace_back(QueueEntry{
                name, {.concurrent = flag(*table, "concurrent")}, queue_named(*table, "target")});
            const SourceText priority = string_at(*table, "priority");
            if (priority.text == "low" || priority.text == "high")
                queue.options.priority = priority.text == "low" ? Priority::Low : Priority::High;
            else if (priority && priority.text != "normal")
                mistakes_.add(priority.line,
                              fmt::format("there is no priority {}{}", priority.text,
                                          suggest_names(priority.text, {"low", "normal", "high"})));
        }
    }

    void read_objects(const toml::table& owner, const char* key, const std::string& parent,
                      std::size_t depth) {
        for (const auto& [name, node] : entries(owner, key)) {
            const std::string path = parent.empty() ? name.text : parent + '/' + name.text;
            if (name.text.empty() || name.text.find_first_of("/.=*") != std::string::npos)
                mistakes_.add(name.line,
                              "an object's name cannot be empty, or hold one of / . = *");
            if (path == app_object) mistakes_.add(name.line, "the object tenon is built in");
            if (depth > max_nesting)
                return mistakes_.add(name.line,
                                     fmt::format("objects nest {} deep at most", max_nesting));
            const auto* const table = as<toml::table>(*node, "the object " + path, "a table");
            if (!table) continue;

            app_.object_indices[path] = app_.objects.size();
            if (table->contains("remote") ||
                (table->contains("path") && !table->contains("type"))) {
                read_remote_object(*table, {name, path, parent, {}, {}, {}, {}, {}});
                continue;
            }
            allow_only(*table,
                       {"type", "plugin", "queue", "properties", "links", "children", "remote"});
            for (const auto& [link, target] : entries(*table, "links"))
                if (const SourceText text = string_in(*target, "the link " + link.text))
                    links_.emplace_back(app_.objects.size(), link, text);
            app_.objects.push_back(
                {name,
                 path,
                 parent,
                 required_string(*table, "type", "the object " + path, name.line),
                 string_at(*table, "plugin"),
                 queue_named(*table, "queue"),
                 entries(*table, "properties"),
                 {}});
            read_objects(*table, "children", path, depth + 1);
        }
    }

    void read_connection(const toml::table& table) {
        allow_only(table, {"from", "to", "detail", "queued", "queue", "after"});
        const auto end = [&](const char* key) {
            MemberPath found;
            if (const SourceText text = required_string(table, key, "a connection", line_of(table)))
                mistakes_.attempt(text.line, [&] { found = app_.member_path(text); });
            return found;
        };
        if (table.contains("queue") && table["queued"] == false)
            mistakes_.add(line_of(*table.get("queued")), "a connection with a queue is queued");
        app_.connections.push_back(
            {end("from"), end("to"), string_at(table, "detail"), queue_named(table, "queue"),
             flag(table, "queued") || table.contains("queue"), flag(table, "after")});
    }

    AppFile& app_;
    Mistakes mistakes_;
    const Words top_keys_ = {"format",   "plugins",          "search",  "main",
                             "loop",     "queues",           "objects", "connections",
                             "isolated", "isolated_timeout", "remotes"};
    std::set<std::string> queue_names_ = {"main"};
    // Holds each link's object index, name and target until all objects have been read.
    std::vector<std::tuple<std::size_t, SourceText, SourceText>> links_;
};

} // namespace

void Mistakes::add(std::size_t line, std::string_view cause) {
    by_line_.emplace(line, line ? fmt::format("{}:{}: {}", path_, line, cause)
                                : fmt::format("--set: {}", cause));
    if (by_line_.size() >= max_mistakes) throw_if_any();
}

bool Mistakes::attempt(std::size_t line, const std::function<void()>& step) {
    try {
        step();
        return true;
    } catch (const std::exception& error) {
        if (by_line_.size() >= max_mistakes) throw;
        const auto* const located = dynamic_cast<const ErrorAtLine*>(&error);
        add(located ? located->line : line, error.what());
        return false;
    }
}

void Mistakes::throw_if_any() const {
    Words messages;
    for (const auto& [line, message] : by_line_) messages.push_back(message);
    if (messages.size() >= max_mistakes) messages.emplace_back("there may be more mistakes");
    if (!messages.empty()) throw Problems(std::move(messages));
}

AppFile::AppFile(std::string file_path) : path(std::move(file_path)) {
    const std::string text = read_text(path);
    limit_dots(path, text);
    try {
        document = toml::parse(text);
    } catch (const toml::parse_error& error) {
        fail(TN_INVALID_ARGUMENT, "{}:{}: {}", path, error.source().begin.line,
             error.description());
    }
    directory = std::filesystem::absolute(path).parent_path();
    FileReader(*this).run();
}

std::string AppFile::locate(const std::string& relative) const {
    return std::filesystem::path(directory) / relative;
}

std::string AppFile::object_path(std::string_view given) const {
    if (given.starts_with('/')) given.remove_prefix(1);
    if (given == app_object || object_indices.contains(given)) return std::string(given);
    Words known = {app_object};
    for (const ObjectEntry& each : objects) known.push_back(each.path);
    fail(TN_NOT_FOUND, "there is no object {}{}", given, suggest_names(given, known));
}

MemberPath AppFile::member_path(const SourceText& given) const {
    const std::size_t dot = given.text.find('.');
    if (dot == std::string::npos)
        fail(TN_INVALID_ARGUMENT, "expected an object, a dot and a member, not {}", given.text);
    return {object_path(given.text.substr(0, dot)), {given.text.substr(dot + 1), given.line}};
}

} // namespace tenon::cli
