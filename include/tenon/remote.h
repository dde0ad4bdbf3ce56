// Objects in other processes: isolated plugins, servers, and connections to servers. Link with
// libtenon-remote. Any thread may call these functions. docs/processes.md explains them.
//
// An object of another process is represented by a "proxy", which is used like any other object. A
// request through a proxy runs at most once. If it gets no reply, it fails with TN_CRASHED,
// TN_DISCONNECTED or TN_TIMED_OUT, and may or may not have run.
//
// A timeout of zero stands for 30 seconds, and a negative timeout gives TN_INVALID_ARGUMENT.
#pragma once

#include <tenon/plugin.h>

TN_BEGIN_C

// Does what tn_runtime_load does, but runs the plugin in a child process. `timeout_ns` limits each
// request to that process. `plugin` may be null.
TN_API tn_status tn_runtime_load_isolated(tn_runtime* runtime, const char* path, int64_t timeout_ns,
                                          tn_plugin** plugin, tn_error** error) TN_NOEXCEPT;

// Returns the id of an isolated plugin's process, or zero if it has none that is running.
TN_API int tn_plugin_process_id(const tn_plugin* plugin) TN_NOEXCEPT;

// Returns true if the object or the function is a proxy.
TN_API bool tn_object_is_remote(const tn_object* object) TN_NOEXCEPT;

// Returns false for null, and for a proxy whose process has died or whose connection has been lost.
TN_API bool tn_object_is_reachable(const tn_object* object) TN_NOEXCEPT;

// Brings back an isolated plugin's object whose process has died, with a state that tn_object_state
// gave earlier. The proxy keeps its identity, its place in the tree and its connections. Returns
// TN_WRONG_TYPE for an object that is not an isolated plugin's, and TN_WRONG_STATE if its process
// is still alive.
TN_API tn_status tn_object_revive(tn_object* object, tn_value state, tn_error** error) TN_NOEXCEPT;

// The paths of three PEM files. TCP needs all of them, and a Unix socket takes none.
typedef struct tn_tls_files {
    const char* certificate; // This process's certificate, followed by any intermediate ones.
    const char* key;         // Its private key, without a password.
    const char* authority;   // A peer is trusted if one of these certificates has signed its own.
} tn_tls_files;

typedef struct tn_server_desc {
    size_t size; // sizeof(tn_server_desc)
    // Peers reach only this object's subtree, and see the object as "/". It is not retained. For a
    // Unix socket it may be null, which serves the whole tree.
    tn_object* root;
    // The queue on which requests run functions, and objects that have no queue of their own. Null
    // means the main queue, which the program must then run. With a global queue, requests run side
    // by side on other threads.
    tn_object* queue;
    tn_tls_files tls;
    // Lets peers over TCP load and reload plugins, and read whole states. A peer can then run any
    // code that is on this machine. Peers on a Unix socket always may.
    bool allow_code;
    int64_t timeout_ns; // This limits each call of a peer's handler, function or object.
} tn_server_desc;

typedef struct tn_server tn_server;

// Listens at `address`, which is "unix:PATH" or "tcp:HOST:PORT", until the server is freed or the
// runtime closes. A Unix socket admits only the same user. `desc` may be null for a Unix socket.
// Free the server with tn_server_free. Returns TN_ALREADY_EXISTS if another process listens at PATH
// or a file that is not a socket is there, and TN_BAD_FILE if a TLS file has the wrong contents.
TN_API tn_status tn_server_new(tn_runtime* runtime, const char* address, const tn_server_desc* desc,
                               tn_server** server, tn_error** error) TN_NOEXCEPT;

// Returns the address, with the port that the system chose if that was given as 0. The text belongs
// to the server.
TN_API const char* tn_server_address(const tn_server* server) TN_NOEXCEPT;

// Stops listening and closes the connections. It does not wait for calls that are running, and
// ignores null.
TN_API void tn_server_free(tn_server* server) TN_NOEXCEPT;

typedef struct tn_remote_desc {
    size_t size; // sizeof(tn_remote_desc)
    tn_tls_files tls;
    const char* server_name; // The name that the server's certificate must have; null for HOST.
    // Waits for a server that is not there yet, and connects again whenever the connection is lost.
    // The proxies that tn_remote_resolve has given then stand for whatever is at their paths.
    bool reconnect;
    int64_t timeout_ns; // This limits the connecting, and each request.
} tn_remote_desc;

typedef struct tn_remote tn_remote;

// Connects to a server. The connection lasts until it is closed, or the runtime is, or the remote
// and all its proxies have been released. `desc` may be null for a Unix socket. Returns
// TN_DISCONNECTED if nothing listens at `address`, TN_DENIED if either side refuses the other, and
// TN_TIMED_OUT if the server does not answer in time.
TN_API tn_status tn_remote_connect(tn_runtime* runtime, const char* address,
                                   const tn_remote_desc* desc, tn_remote** remote,
                                   tn_error** error) TN_NOEXCEPT;

TN_API tn_remote* tn_remote_retain(tn_remote* remote) TN_NOEXCEPT;
TN_API void tn_remote_release(tn_remote* remote) TN_NOEXCEPT; // Retain and release ignore null.

// Gives a proxy for the server's object at `path`, which the caller releases.
TN_API tn_status tn_remote_resolve(tn_remote* remote, const char* path, tn_object** object,
                                   tn_error** error) TN_NOEXCEPT;

// Returns false for null, once the connection has been closed, and while it is lost.
TN_API bool tn_remote_is_connected(const tn_remote* remote) TN_NOEXCEPT;

// Closes the connection for good, even if `reconnect` is set. Requests through its proxies then
// fail with TN_DISCONNECTED. The remote must still be released. Ignores null.
TN_API void tn_remote_close(tn_remote* remote) TN_NOEXCEPT;

// A manager is an object whose methods load, reload and examine the plugins of one runtime. These
// give the server's manager, or TN_DENIED, and a new manager of a runtime in this process. The
// caller releases it.
#define TN_TYPE_MANAGER "tenon.Manager"
TN_API tn_status tn_remote_manager(tn_remote* remote, tn_object** manager,
                                   tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_runtime_manager(tn_runtime* runtime, tn_object** manager,
                                    tn_error** error) TN_NOEXCEPT;

TN_END_C
