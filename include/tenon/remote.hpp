// Objects in other processes: isolated plugins, servers, and connections to servers. Link with
// tenon::remote. remote.h has the details of each function, and docs/processes.md explains them.
#pragma once

#include <chrono>
#include <memory>

#include <tenon/remote.h>
#include <tenon/tenon.hpp>

namespace tenon {

namespace detail {

// In the C API zero stands for the default, but here it means not to wait.
constexpr std::int64_t remote_timeout(Time timeout) noexcept {
    return timeout.nanoseconds != 0 ? timeout.nanoseconds : 1;
}

} // namespace detail

struct IsolationOptions {
    std::chrono::duration<double> timeout = std::chrono::seconds(30); // It limits each request.
};

// Loads a plugin as Runtime::load() does, but runs it in a child process. If that crashes, calls
// throw an Error with the code TN_CRASHED, and the next creation starts a new process.
inline Plugin load_isolated(const Runtime& runtime, detail::Name path,
                            const IsolationOptions& options = {}) {
    tn_plugin* loaded = nullptr;
    checked(tn_runtime_load_isolated, runtime.handle(), path.c_str(),
            detail::remote_timeout(options.timeout), &loaded);
    return Plugin::adopt(loaded);
}

// Returns the id of an isolated plugin's process, or zero if it has none that is running.
inline int process_id(const Plugin& plugin) noexcept {
    return tn_plugin_process_id(plugin.handle());
}

// Returns true if the object lives in another process.
inline bool is_remote(const Object& object) noexcept {
    return tn_object_is_remote(object.handle());
}

// Returns false for null, and if the object's process has died or its connection has been lost.
inline bool is_reachable(const Object& object) noexcept {
    return tn_object_is_reachable(object.handle());
}

// Brings back an isolated plugin's object whose process has died, from an earlier object.state().
// Throws for any other object.
inline void revive(const Object& object, const Value& state) {
    checked(tn_object_revive, object.handle(), state.handle());
}

// The paths of three PEM files. TCP needs all of them, and a Unix socket takes none.
struct TlsFiles {
    std::string certificate{};
    std::string key{};
    std::string authority{}; // A peer is trusted if this has signed its certificate.

    // Returns the struct for the C API, which points into these strings.
    tn_tls_files handle() const noexcept TN_DETAIL_LIFETIMEBOUND {
        return {certificate.c_str(), key.c_str(), authority.c_str()};
    }
};

struct ServerOptions {
    Ref<> root{}; // Peers reach only this object's subtree. TCP needs it.
    // Requests use the objects that have no queue of their own on this one. The default is the main
    // queue, which the program must then run. With a global queue, requests run side by side.
    Queue queue{};
    TlsFiles tls{};
    bool allow_code = false; // Lets peers over TCP load and reload plugins, and read whole states.
    std::chrono::duration<double> timeout =
        std::chrono::seconds(30); // It limits each call to a peer.
};

// A move-only handle, which serves for as long as it exists.
class [[nodiscard]] Server {
public:
    Server() = default;

    // Returns the address, with the port that the system chose if that was given as 0.
    std::string address() const { return tn_server_address(handle()); }

    // adopt() takes ownership of a server from the C API. handle() returns the pointer for the C
    // API, without passing on ownership.
    static Server adopt(tn_server* server) noexcept {
        Server made;
        made.server_.reset(server);
        return made;
    }
    tn_server* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return server_.get(); }

private:
    std::unique_ptr<tn_server, decltype(&tn_server_free)> server_{nullptr, tn_server_free};
};

// Lets other processes use the runtime's objects. `address` is "unix:PATH" or "tcp:HOST:PORT".
inline Server serve(const Runtime& runtime, detail::Name address,
                    const ServerOptions& options = {}) {
    const tn_server_desc desc{
        sizeof desc,          options.root.handle(), options.queue.handle(),
        options.tls.handle(), options.allow_code,    detail::remote_timeout(options.timeout)};
    tn_server* made = nullptr;
    checked(tn_server_new, runtime.handle(), address.c_str(), &desc, &made);
    return Server::adopt(made);
}

struct RemoteOptions {
    TlsFiles tls{};
    std::string server_name{}; // The name that the server's certificate must have, if not HOST.
    bool reconnect = false;    // Waits for the server, and connects again after a loss.
    std::chrono::duration<double> timeout = std::chrono::seconds(30); // It limits each request.
};

// A shared handle to a connection. Objects that came through it keep the connection open too.
class Remote {
public:
    Remote() = default;

    // Returns the server's object at `path`. Throws if there is none.
    Ref<> resolve(detail::Name path) const {
        tn_object* found = nullptr;
        checked(tn_remote_resolve, handle(), path.c_str(), &found);
        return Ref<>::adopt(found);
    }

    // Returns an object whose methods load, reload and examine the server's plugins. Throws
    // TN_DENIED unless the server allows that.
    Ref<> manager() const {
        tn_object* made = nullptr;
        checked(tn_remote_manager, handle(), &made);
        return Ref<>::adopt(made);
    }

    bool is_connected() const noexcept { return tn_remote_is_connected(handle()); }

    // Closes the connection for good, for every copy of this handle and every object that came
    // through it.
    void close() const noexcept { tn_remote_close(handle()); }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // adopt() takes ownership of a remote from the C API. handle() returns the pointer for the C
    // API, without passing on ownership.
    static Remote adopt(tn_remote* remote) noexcept {
        Remote made;
        made.remote_ = Handle(remote);
        return made;
    }
    tn_remote* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return remote_.get(); }

private:
    using Handle = detail::Counted<tn_remote, tn_remote_retain, tn_remote_release>;

    Handle remote_;
};

// Connects to a process that serves at `address`.
inline Remote connect(const Runtime& runtime, detail::Name address,
                      const RemoteOptions& options = {}) {
    const tn_remote_desc desc{sizeof desc, options.tls.handle(), options.server_name.c_str(),
                              options.reconnect, detail::remote_timeout(options.timeout)};
    tn_remote* made = nullptr;
    checked(tn_remote_connect, runtime.handle(), address.c_str(), &desc, &made);
    return Remote::adopt(made);
}

} // namespace tenon
