// Making proxies for the objects and functions of other processes, and pointing them elsewhere.
#pragma once

#include <map>

#include "function/proxy.hpp"
#include "signal/subscription.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Owns the classes of a runtime's proxies, except those for an isolated plugin's own types. Equal
// descriptions share a class, which lasts until the runtime closes.
class ProxyTypes final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::ProxyTypes;
    using Service::Service;

    // Returns the type of proxies for the last type in the description.
    const tn_type& type_for(std::string_view description);

    // Has close() call `action`, which ends a connection, if it still exists then.
    using Action = std::weak_ptr<std::function<void()>>;
    void at_close(Action action);

    void close() noexcept;

private:
    struct Described {
        SharedPtr<Owner> owner;
        const tn_type* type = nullptr;
    };

    Mutex mutex_;
    std::map<std::string, Described, std::less<>> by_description_ TENON_GUARDED_BY(mutex_);
    std::vector<Action> actions_ TENON_GUARDED_BY(mutex_);
    std::size_t made_ TENON_GUARDED_BY(mutex_) = 0;
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

// Gives `owner` a class for each definition, and builds the classes without publishing them.
std::vector<Class*> add_proxy_classes(Owner& owner, const Definitions& definitions);

// Returns the text from which another process can make a proxy for the object or the function.
std::string describe_for_proxy(tn_object& object);

// In both functions, `code` is the version of an isolated plugin whose process has the real object,
// or else null. The proxy keeps that process running.
OwnedValue make_proxy(tn_runtime& runtime, Owner* code, std::string_view description,
                      bridge::SharedChannel channel);
OwnedValue make_function_proxy(Owner* code, const Shape& call, bridge::SharedChannel channel);

// Makes each of two proxies stand for the object that the other has stood for. Both objects then
// arrive as `proxy`. A second call undoes the first.
void exchange_targets(Object& proxy, Object& other);

// Points `proxy` at the object that `other` stands for, together with its connections and its
// queue.
void redirect(Object& proxy, Object& other);

} // namespace tenon::core
