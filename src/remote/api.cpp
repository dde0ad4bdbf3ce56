// Implements tenon/remote.h.
#include "base/descriptor.hpp"
#include "remote/client.hpp"
#include "remote/manager.hpp"
#include "remote/process.hpp"
#include "remote/server.hpp"

using namespace tenon;
using namespace tenon::remote;
using core::require;

struct tn_remote {
    explicit tn_remote(std::shared_ptr<Client> connected) noexcept : client(std::move(connected)) {}

    const std::shared_ptr<Client> client;
    std::atomic<std::size_t> references = 1;
};

namespace {

template <class Body> tn_status enter_library(tn_error** error, Body body) noexcept {
    return guard(error, [&] {
        require_matching_libtenon();
        body();
    });
}

template <class Desc> Desc or_default(const Desc* desc) {
    return desc ? core::require_descriptor(desc, "the descriptor") : Desc{};
}

tn_status give_object(tn_remote* remote, Operation operation, const char* path, tn_object** object,
                      tn_error** error) noexcept {
    return enter_library(error, [&] {
        require(object, "the result");
        const Value found =
            require(remote, "the remote").client->ask(operation, &require(path, "the path"));
        *object = tn_object_retain(found.handle().as.object);
    });
}

} // namespace

tn_status tn_runtime_load_isolated(tn_runtime* runtime, const char* path, int64_t timeout_ns,
                                   tn_plugin** plugin, tn_error** error) noexcept {
    return enter_library(error, [&] {
        throw_if(libtenon().load_isolated(
            runtime, path,
            make_launcher(require(runtime, "the runtime"), timeout_or_default(timeout_ns)),
            plugin));
    });
}

int tn_plugin_process_id(const tn_plugin* plugin) noexcept {
    int id = 0;
    if (plugin) enter_library(nullptr, [&] { id = libtenon().process_id(*plugin); });
    return id;
}

bool tn_object_is_remote(const tn_object* object) noexcept {
    bool is_remote = false;
    if (object) enter_library(nullptr, [&] { is_remote = Import::of(*object) != nullptr; });
    return is_remote;
}

bool tn_object_is_reachable(const tn_object* object) noexcept {
    std::shared_ptr<Import> import;
    if (object) enter_library(nullptr, [&] { import = Import::of(*object); });
    return object && (!import || import->is_open());
}

tn_status tn_object_revive(tn_object* object, tn_value state, tn_error** error) noexcept {
    return enter_library(
        error, [&] { throw_if(libtenon().revive(require(object, "the object"), state, true)); });
}

tn_status tn_runtime_manager(tn_runtime* runtime, tn_object** manager, tn_error** error) noexcept {
    return enter_library(error, [&] {
        require(manager, "the result");
        *manager = tn_object_retain(make_manager(require(runtime, "the runtime"), {}).handle());
    });
}

tn_status tn_server_new(tn_runtime* runtime, const char* address, const tn_server_desc* desc,
                        tn_server** server, tn_error** error) noexcept {
    return enter_library(error, [&] {
        require(server, "the result");
        require(address, "the address");
        *server = explain([&] { return fmt::format("cannot serve at {}", address); },
                          [&] {
                              return std::make_unique<tn_server>(require(runtime, "the runtime"),
                                                                 address, or_default(desc))
                                  .release();
                          });
    });
}

const char* tn_server_address(const tn_server* server) noexcept {
    return server ? server->address().c_str() : "";
}

void tn_server_free(tn_server* server) noexcept { delete server; }

tn_status tn_remote_connect(tn_runtime* runtime, const char* address, const tn_remote_desc* desc,
                            tn_remote** remote, tn_error** error) noexcept {
    return enter_library(error, [&] {
        require(remote, "the result");
        require(address, "the address");
        explain([&] { return fmt::format("cannot connect to {}", address); },
                [&] {
                    auto client = std::make_shared<Client>(require(runtime, "the runtime"), address,
                                                           or_default(desc));
                    client->start();
                    *remote = std::make_unique<tn_remote>(std::move(client)).release();
                });
    });
}

tn_remote* tn_remote_retain(tn_remote* remote) noexcept {
    if (remote) ++remote->references;
    return remote;
}

void tn_remote_release(tn_remote* remote) noexcept {
    if (remote && --remote->references == 0) delete remote;
}

tn_status tn_remote_resolve(tn_remote* remote, const char* path, tn_object** object,
                            tn_error** error) noexcept {
    return give_object(remote, Operation::Resolve, path, object, error);
}

tn_status tn_remote_manager(tn_remote* remote, tn_object** manager, tn_error** error) noexcept {
    return give_object(remote, Operation::Manage, "", manager, error);
}

bool tn_remote_is_connected(const tn_remote* remote) noexcept {
    return remote && remote->client->is_connected();
}

void tn_remote_close(tn_remote* remote) noexcept {
    if (remote) remote->client->close();
}
