// A runtime whose main queue the main thread runs, and the objects that a command has made in it.
#pragma once

#include <functional>

#include <tenon/tenon.hpp>

#include "cli/commands.hpp"

namespace tenon::cli {

// The name of the object under the root through which the others reach the command.
inline constexpr const char* app_object = "tenon";
inline constexpr const char* app_type = "tenon.App";

// One in a process. Only the main thread may use it.
class Session {
public:
    explicit Session(const std::string& app_directory = {});
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    // Loads it, with the plugins beside it in the catalogue, for those that it needs.
    Plugin load_with_neighbours(const std::string& path) const;

    // Reloads it whenever it is rebuilt.
    void watch(const Plugin& plugin);

    Queue add_queue(const std::string& label, const QueueOptions& options);

    // It has not started, unless it is a singleton. The parent alone holds it.
    static Ref<> add_object(const Type& type, const Object& parent, const std::string& name);

    // The session stops it when it ends, before those that were started earlier.
    void start(const Ref<>& object);

    // Stops it and those under it, and takes it out of the tree.
    void remove(const Ref<>& object);

    // Both read the arguments as text, and an object as its path. The first prints the result.
    void call(const Ref<>& object, const std::string& method, const Words& arguments) const;
    void set(const Ref<>& object, const std::string& property, const std::string& text) const;

    // Runs `work` on the object's queue if it has been given one, and else here.
    void in_turn(const Object& object, const std::function<void()>& work) const;

    // Runs `work` on another thread, for what may have to wait for the main queue.
    void aside(const std::function<void()>& work) const;

    // While these sources live, SIGINT and SIGTERM ask the session to end.
    std::vector<Source> end_on_signals() const;

    // Runs the main queue until the session is asked to end.
    void serve() const;
    static bool is_ending() noexcept;

    // Shuts down in order, and gives the exit status.
    int finish();

    Runtime runtime;
    const MainQueue main_queue = runtime.main_queue();

private:
    Value read(const std::string& text, tn_shape shape) const;
    void await(const Queue& queue, const std::function<void()>& work) const;
    void let_queues_finish() const;

    std::vector<Source> watchers_;
    std::vector<Queue> queues_;
    std::vector<Weak<>> started_;
    bool is_finished_ = false;
};

} // namespace tenon::cli
