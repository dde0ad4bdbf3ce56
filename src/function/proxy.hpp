// A proxy is an object or a function that stands for one in another process. This file sends
// requests to that process; each layer above says which of its operations a proxy forwards.
#pragma once

#include "base/bridge.hpp"
#include "function/function.hpp"
#include "lifetime/owner.hpp"
#include "value/maps.hpp"

namespace tenon::core {

using bridge::Operation;

// Every object that is a proxy has this attachment.
class Proxy final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::Proxy;
    using Attachment::Attachment;

    struct Target {
        bridge::SharedChannel channel;
        // Keeps an isolated plugin's process running, unless the proxy's class does that.
        std::shared_ptr<Pin> pin;
    };

    // The channel is null once the proxy has been destroyed.
    bridge::SharedChannel channel() noexcept {
        const Lock lock(mutex_);
        return target_.channel;
    }

    bool has_pin() noexcept {
        const Lock lock(mutex_);
        return target_.pin != nullptr;
    }

    // Gives the proxy another target, and returns the one that it had.
    Target exchange(Target next) noexcept {
        const Lock lock(mutex_);
        return std::exchange(target_, std::move(next));
    }

private:
    Mutex mutex_;
    Target target_ TENON_GUARDED_BY(mutex_);
};

// Returns true if the object is a proxy. It returns false for a function, even one that is a proxy.
inline bool is_proxy(const tn_object& object) noexcept { return find_attachment<Proxy>(object); }

// Returns the channel of an object or a function, or null if that is not a proxy.
bridge::SharedChannel channel_of(const tn_object& object) noexcept;

// These send a request, and return its result or throw its error. The result comes from another
// process, so check its type before using it.
OwnedValue ask(bridge::Channel& channel, const bridge::Request& request);
OwnedValue ask(const tn_object& proxy, Operation operation, std::string_view name = {},
               bridge::Values arguments = {});

// Makes a function that runs `code`, and keeps the code of `owner` mapped.
OwnedValue make_dynamic_function(const Owner& owner, const Shape& call,
                                 std::unique_ptr<DynamicCode> code);
OwnedValue make_dynamic_function(const Owner& owner, const Shape& call,
                                 std::function<OwnedValue(bridge::Values)> code);

// The base of the code of a function that is a proxy.
struct FunctionProxy : DynamicCode {
    explicit FunctionProxy(bridge::SharedChannel to) noexcept : channel(std::move(to)) {}

    const bridge::SharedChannel channel;
};

// In the child process of an isolated plugin, this leads to the host. The plugin's objects hang in
// the host's tree, so the child asks the host about paths that it cannot follow itself.
class HostProcess final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::HostProcess;
    using Service::Service;

    // Sends the host a request that isolation/host.cpp serves.
    OwnedValue ask(std::string_view name, std::initializer_list<tn_value> arguments) const;

    // This is null in any other process. It is set before any plugin is loaded.
    bridge::SharedChannel channel;
};

} // namespace tenon::core
