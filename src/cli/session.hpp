// A runtime whose main queue the main thread runs, and the objects that a command has made in it.
#pragma once

#include <functional>
#include <map>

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

    // Has each plugin that is loaded reload whenever it is rebuilt.
    void watch_plugins();

    Queue add_queue(const std::string& label, const QueueOptions& options);

    // It has not started, unless it is a singleton. The parent alone holds it.
    static Ref<> add_object(const Type& type, const Object& parent, const std::string& name);

    // The session stops it when it ends, before those that were started earlier.
    void start(const Ref<>& object);

    // Stops it and those under it, and takes it out of the tree.
    void remove(const Ref<>& object);

    // From the root if it can, and else from anywhere in the tree.
    Ref<> find(const std::string& path) const;

    // Both read the arguments as text, and an object as its path. The first prints the result.
    void call(const Ref<>& object, const std::string& method, const Words& arguments) const;
    void set(const Ref<>& object, const std::string& property, const std::string& text) const;

    // Runs `work` on the object's queue if it has been given one, and else here.
    void in_turn(const Object& object, const std::function<void()>& work) const;

    // Runs `work` on another thread, for what may have to wait for the main queue.
    void aside(const std::function<void()>& work) const;

    // From now on SIGINT and SIGTERM ask the session to end, and a later one ends the process.
    void end_on_signals();
    static int signal_received() noexcept; // Or zero.

    // Runs the main queue until the session is asked to end.
    void serve() const;
    void end() const;
    static bool is_ending() noexcept;

    // Shuts down in order. Gives `status` unless that is zero; or else what an object has chosen;
    // or else whether there has been an error with no caller to go to.
    int finish(int status = 0);

    Runtime runtime;
    const MainQueue main_queue = runtime.main_queue();

private:
    using Deadline = std::chrono::steady_clock::time_point;

    Value read(const std::string& text, tn_shape shape) const;
    bool has_own_queue(const Object& object) const;
    void await(const Queue& queue, const std::function<void()>& work) const;
    void stop(const Ref<>& object, Deadline deadline) const;
    bool run_barrier(const std::vector<Queue>& queues, const std::function<void()>& work,
                     Deadline deadline) const;
    void let_queues_finish(Deadline deadline) const;
    void shut_down();

    std::vector<Source> signals_;
    std::map<std::string, std::pair<std::string, Source>> watchers_; // By name, with the path.
    std::vector<Queue> queues_;
    std::vector<Weak<>> started_;
    std::map<const tn_object*, std::size_t> start_order_; // An address may have been used again.
    bool is_finished_ = false;
};

} // namespace tenon::cli
