// A runtime is a counted set of services, such as the registry of types and the table of plugins.
// Each layer defines its own services; runtime/runtime.cpp creates and closes them.
#pragma once

#include <array>
#include <memory>

#include <tenon/runtime.h>

#include "base/counted.hpp"
#include "base/failure.hpp"

namespace tenon::core {

// Each service has one place in a runtime. Services are destroyed from the last to the first.
enum class ServiceKey : std::uint8_t {
    ErrorHandler,
    Registry,
    Discovery,
    Transforms,
    HelperTable,
    MainThread,
    Dispatcher,
    Root,
    KeptObjects,
    Host,
    PluginTable,
    Catalogue,
    Watchers,
    ProxyTypes,
    HostProcess,
    Child,
    ReloadLog,
    Count
};

// A subclass has a constant `key` of type ServiceKey, and is constructed from its runtime.
class Service {
public:
    explicit Service(tn_runtime& of) noexcept : runtime(of) {}
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    virtual ~Service() = default;

    tn_runtime& runtime;
};

[[noreturn]] TN_COLD void fail_runtime_closed();

} // namespace tenon::core

struct tn_runtime final : tenon::core::Counted {
    // Every service is added before the runtime is shared, so finding a service needs no lock.
    template <class T> void add() {
        services_[static_cast<std::size_t>(T::key)] = std::make_unique<T>(*this);
    }
    template <class T> T& get() const noexcept {
        return static_cast<T&>(*services_[static_cast<std::size_t>(T::key)]);
    }

private:
    std::array<std::unique_ptr<tenon::core::Service>,
               static_cast<std::size_t>(tenon::core::ServiceKey::Count)>
        services_;
};

namespace tenon::core {

// Returns a service of a runtime that a C caller has passed. Fails if the runtime is null.
template <class T> T& service_of(const tn_runtime* runtime) {
    return require(runtime, "the runtime").get<T>();
}

} // namespace tenon::core
