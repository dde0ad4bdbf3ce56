// Owns the runtime that a subcommand uses and the objects that the subcommand creates, runs the
// main queue, and shuts everything down in order.
#pragma once

#include <functional>
#include <map>

#include <tenon/remote.hpp>

#include "cli/common/words.hpp"

namespace tenon::cli {

// The session adds an object with this name and type under the root. Other objects use it to end
// the command and to find the app's directory.
inline constexpr const char* app_object = "tenon";
inline constexpr const char* app_type = "tenon.App";

// A manager's method `settings` gives each setting's name and signature, and whether it is an
// argument of the constructor.
using TypeSettings = std::vector<std::tuple<std::string, std::string, bool>>;

// The constructor's arguments, the properties and the links of one object. A link's value is a
// path.
using ObjectSettings = std::vector<std::pair<std::string, Value>>;

// A process may have only one session, and only the main thread may use it.
class Session {
public:
    explicit Session(const std::string& app_directory = {});
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    // Loads the plugin at `path`. Scans its directory first, so that dependencies beside it are
    // found.
    Plugin load_with_neighbours(const std::string& path) const;

    // Makes each loaded plugin reload whenever its file is rebuilt.
    void watch_plugins();

    // Calls the method until it returns false or the session is asked to end, and runs the main
    // queue between the calls.
    void loop(const Ref<>& object, const std::string& method) const;

    Queue add_queue(const std::string& label, const QueueOptions& options);

    // Creates an object as the child `name` of `parent`, which keeps it alive. The object has not
    // been started, unless its type is a singleton. `arguments` are for its constructor.
    static Ref<> add_object(const Type& type, const Object& parent, const std::string& name,
                            const Settings& arguments);

    // Creates an object as add_object() does, and starts it. Each of `settings` is NAME=VALUE, for
    // an argument of the constructor, a property or a link. A failure leaves no object in the tree.
    Ref<> create(const Type& type, const Object& parent, const std::string& name,
                 const Words& settings);

    // Does the same in the process that the session is attached to, whose manager is given.
    void create_there(const Ref<>& manager, const std::string& type, const Ref<>& parent,
                      const std::string& name, const Words& settings) const;

    // Records what the app file gives the object, for tenon.App.settings. Call this
    // before other threads use the session's objects.
    static void remember_settings(const Ref<>& object, ObjectSettings settings);

    // Brings back an isolated object whose process has died. It gets `settings`, as for create(),
    // then those of the app file, and otherwise its constructor's values.
    void revive(const Ref<>& manager, const Ref<>& object, const Words& settings) const;

    // Starts the object. When the session ends, it stops its objects in reverse order of starting.
    void start(const Ref<>& object);

    // Stops the object and its descendants, and detaches the object from its parent.
    void remove(const Ref<>& object);

    // Returns the object at `path`. Tries the path from the root first, and then searches the whole
    // tree.
    Ref<> find(const std::string& path) const;

    // Calls a method and prints its result. Arguments are parsed from text, and an object is given
    // by its path.
    void call(const Ref<>& object, const std::string& method, const Words& arguments) const;
    // Sets a property to the value that `text` spells, or a link to the object whose path is
    // `text`.
    void set(const Ref<>& object, const std::string& property, const std::string& text) const;

    // Runs `work` on the object's own queue and waits for it. If the object uses the main queue or
    // a global queue, runs `work` on the calling thread.
    void run_on_queue_of(const Object& object, const std::function<void()>& work) const;

    // Runs `work` on another thread, and runs the main queue until `work` returns. Use this for
    // work that may wait for the main queue.
    void run_in_background(const std::function<void()>& work) const;

    // Makes SIGINT and SIGTERM ask the session to end. A further signal ends the process at once.
    void end_on_signals();
    // Undoes end_on_signals().
    void release_signals() noexcept { signals_.clear(); }
    // Returns SIGINT or SIGTERM, whichever arrived first after end_on_signals(), or zero if neither
    // has.
    static int signal_received() noexcept;

    // Runs the main queue until the session is asked to end.
    void serve() const;
    void end() const;
    static bool is_ending() noexcept;

    // Shuts the session down and returns the exit status. That is `status` if it is not zero, or
    // else the status that an object passed to tenon.App.exit, or else 1 if an error was reported
    // that had no caller to receive it, or else 0.
    int finish(int status = 0);

    Runtime runtime;
    const MainQueue main_queue = runtime.main_queue();

    // If this is set, find() looks in that process's tree.
    Remote attached;

    // If true, watch_plugins() makes reloads run their hooks on the main thread, which is where
    // objects are started. It is false if the main thread is busy running an app's `main` method.
    bool reloads_on_main_thread = true;

private:
    using Deadline = std::chrono::steady_clock::time_point;

    using Texts = std::vector<std::pair<std::string, std::string>>;

    // Returns the settings that are arguments of the constructor, and adds the others to `others`.
    // `signature_of` returns an argument's signature, or "" for any other name.
    Settings read_arguments(const Words& settings,
                            const std::function<std::string(const std::string&)>& signature_of,
                            Texts& others) const;
    Value read(const std::string& text, Shape shape) const;
    bool has_own_queue(const Object& object) const;
    void run_and_wait(const Queue& queue, const std::function<void()>& work) const;
    void stop(const Ref<>& object, Deadline deadline) const;
    bool run_barrier(const std::vector<Queue>& queues, const std::function<void()>& work,
                     Deadline deadline) const;
    void let_queues_finish(Deadline deadline) const;
    void shut_down();

    ObjectSettings settings_from_app(const Ref<>& object) const;

    std::vector<Source> signals_;
    Function<void(tn_status, std::string_view)> on_reload_;
    // Maps a plugin's name to the path being watched and the source that watches it.
    std::map<std::string, std::pair<std::string, Source>> watchers_;
    std::vector<Queue> queues_;
    std::vector<Weak<>> started_;
    // Maps an object to its index in `started_`. An entry may be left from a destroyed object that
    // had the same address.
    std::map<const tn_object*, std::size_t> start_order_;
    bool is_finished_ = false;
};

} // namespace tenon::cli
