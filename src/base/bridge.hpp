// The private interface between libtenon and libtenon-remote, which are always built together.
//
// libtenon knows what a proxy is: an object that stands for one in another process. It also knows
// how an isolated plugin's objects move in a reload. libtenon-remote knows how to reach other
// processes and how to start them. No exception crosses between the two, so a function that can
// fail returns an error, or null on success.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <tenon/plugin.h>

#include "base/deadline.hpp"

namespace tenon::bridge {

// Raise this number whenever this file changes.
inline constexpr std::uint32_t version = 3;

// remote/tenon.capnp gives each operation the same number, and lists its arguments and its result.
enum class Operation : std::uint16_t {
    Hello,
    Call,
    Get,
    Set,
    SetText,
    Notify,
    Freeze,
    Thaw,
    Emit,
    Connect,
    Deliver,
    Post,
    State,
    Start,
    Stop,
    Members,
    Path,
    Parent,
    Resolve,
    LetGo,
    Manage,
    Isolation
};

using Values = std::span<const tn_value>;

struct Request {
    Operation operation;
    std::string_view name{};
    Values arguments{};
    std::string_view type{};         // Errors name the object's type by this text.
    core::Clock::duration timeout{}; // Zero stands for the connection's own timeout.
    bool is_for_main_thread = false; // If true, an isolated plugin serves it on its main thread.
};

// Leads to one object or function in another process.
class Channel {
public:
    enum class Parking : std::uint8_t { Parked, Refused, TryAgain };

    // Sends the request and waits for its result, which the caller must clear.
    virtual tn_error* request(const Request& request, tn_value& result) noexcept = 0;

    // Returns false once the other process has died or the connection has been lost.
    virtual bool is_open() const noexcept = 0;

    // Makes the other process's object arrive as `proxy` from now on.
    virtual tn_error* stand_for(tn_object& proxy) noexcept = 0;

    // Call this with the last reference to a proxy that still has connections, links or weak
    // references. The other process stops holding its object for the proxy. If the object lives on
    // there, the channel takes the reference over ("parks" the proxy) until the object is
    // destroyed.
    virtual Parking park(tn_object& proxy) noexcept = 0;

    // Says that the proxy has been destroyed. For an isolated plugin, this waits until the child
    // process has released the object.
    virtual void let_go() noexcept = 0;

protected:
    ~Channel() = default;
};
using SharedChannel = std::shared_ptr<Channel>;

// The child process of an isolated plugin.
class Process {
public:
    // The channel takes requests with Operation::Isolation.
    virtual SharedChannel channel() const noexcept = 0;
    virtual int id() const noexcept = 0;

    // Returns true if a caller has given up on a request that has not ended yet.
    virtual bool has_abandoned_calls() const noexcept = 0;

    // Waits until the host has handled the releases and notices that have arrived from the process,
    // or until the deadline. It does not wait for the process's calls.
    virtual void wait_for_housekeeping(core::Clock::time_point deadline) noexcept = 0;

    // Asks the process to shut down, and waits until it has gone. It is killed if it takes longer
    // than `grace`, where zero stands for the connection's timeout.
    virtual void end(core::Clock::duration grace) noexcept = 0;

protected:
    ~Process() = default;
};

// Identifies one loaded version of an isolated plugin. Only libtenon knows what it points to.
using Code = std::shared_ptr<void>;

// Starts a child process that will run `code`, which is a version of the plugin called `plugin`.
// The child is given a copy of the descriptor `file`.
using Launcher = std::function<tn_error*(const Code& code, std::string_view plugin, int file,
                                         std::shared_ptr<Process>& started)>;

// These are the descriptors that a child process starts with.
inline constexpr int child_socket = 3;
inline constexpr int child_plugin_file = 4;
inline constexpr int child_crash_pipe = 5;

// Says where objects that arrive over one connection belong. `code` is null unless the connection
// leads to the child process of an isolated plugin.
struct Site {
    tn_runtime* runtime;
    Code code{};
};

// What libtenon does for libtenon-remote, which gets this from tn_bridge_core(). Every object that
// it gives is a new reference.
class Core {
public:
    // Gives the text from which another process can make a proxy for the object. For a function,
    // that is its signature.
    virtual tn_error* describe(tn_object& object, tn_value& text) const noexcept = 0;

    // These make a proxy for an object or a function that another process has described. If
    // `keeps_process` is true, the proxy keeps an isolated plugin's child process running.
    virtual tn_error* make_proxy(const Site& site, std::string_view description,
                                 const SharedChannel& channel, tn_object*& made) const noexcept = 0;
    virtual tn_error* make_function(const Site& site, tn_shape call, const SharedChannel& channel,
                                    bool keeps_process, tn_object*& made) const noexcept = 0;

    // Makes a future that no work completes. Call complete() on it exactly once. That takes over
    // `error`, which may be null. If `is_quiet` is true, an error that nobody asks for is not
    // reported.
    virtual tn_error* make_future(tn_runtime& runtime, tn_object*& made) const noexcept = 0;
    virtual void complete(tn_object& future, tn_value result, tn_error* error,
                          bool is_quiet) const noexcept = 0;

    // Returns null unless the object or the function is a proxy.
    virtual SharedChannel channel_of(const tn_object& object) const noexcept = 0;

    // Makes `proxy` stand for the object that `other` stands for, and the other way round, and
    // renews the connections to the signals of `proxy`.
    virtual tn_error* redirect(tn_object& proxy, tn_object& other) const noexcept = 0;

    // Drops a reference and returns true, unless that is the object's last. It runs no users' code.
    virtual bool release_unless_last(tn_object& object) const noexcept = 0;

    // Runs `work`, which serves a request from the site's other process.
    virtual void work_for(const Site& site, const std::function<void()>& work) const noexcept = 0;

    // Runs `work` on the object's queue or, if the object has none or is null, on `otherwise`,
    // which may be null too. If this thread holds that queue already, `work` runs at once.
    virtual tn_error* run_on_queue(tn_object* object, tn_object* otherwise,
                                   const std::function<void()>& work) const noexcept = 0;

    // Serves Operation::Connect.
    virtual tn_error* subscribe(const Site& site, tn_object& emitter, const Request& request,
                                tn_value& result) const noexcept = 0;

    // Ends each connection from the emitter's signal to the target's method.
    virtual tn_error* disconnect(tn_object* emitter, std::string_view signal, tn_object* target,
                                 std::string_view method) const noexcept = 0;

    // Serves Operation::Isolation, in the host or in the child. `object` is null if the request is
    // for the process as a whole.
    virtual tn_error* serve_isolation(const Site& site, tn_object* object, const Request& request,
                                      tn_value& result) const noexcept = 0;

    // Passes an error that has no caller to the runtime's error handler.
    virtual void report(tn_runtime& runtime, std::string_view subject,
                        tn_error& error) const noexcept = 0;

    // Calls `action` when the runtime closes, if it still exists then.
    virtual tn_error* at_close(tn_runtime& runtime,
                               std::weak_ptr<std::function<void()>> action) const noexcept = 0;

    virtual bool is_main_thread(tn_runtime& runtime) const noexcept = 0;

    // Fails unless the program runs its main queue, or begins to do so within five seconds.
    virtual tn_error* require_main_queue(tn_runtime& runtime) const noexcept = 0;

    // These do the work of the functions of the same purpose in tenon/remote.h.
    virtual tn_error* load_isolated(tn_runtime* runtime, const char* path, Launcher launcher,
                                    tn_plugin** plugin) const noexcept = 0;
    virtual int process_id(const tn_plugin& plugin) const noexcept = 0;
    virtual tn_error* revive(tn_object& dead, tn_value state, bool starts) const noexcept = 0;

    // Prepares a child process's runtime to serve its host, which `host` leads to.
    virtual tn_error* become_child(tn_runtime& runtime, SharedChannel host) const noexcept = 0;

protected:
    ~Core() = default;
};

} // namespace tenon::bridge
