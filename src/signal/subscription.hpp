// Connections to the signals of proxies. Each has a second half in the other process, called a
// subscription: a connection to the real object, whose handler has this process run the first half.
// So every handler keeps its place in the emission, and the accumulator sees each result.
#pragma once

#include "function/proxy.hpp"
#include "signal/connection.hpp"

namespace tenon::core {

// Holds what renew_subscriptions() has replaced. Destroying it ends the old subscriptions.
class OldSubscriptions {
public:
    // Gives the connections their old subscriptions back.
    void restore() noexcept;

private:
    friend void renew_subscriptions(Object& proxy, OldSubscriptions& old);

    std::vector<std::pair<SharedPtr<tn_connection>, OwnedValue>> all_;
};

// Subscribes each of the proxy's connections anew, after the proxy has been given another channel.
// If the proxy's notifications are frozen, this freezes those of its new target too.
// Call this inside the proxy's gate.
void renew_subscriptions(Object& proxy, OldSubscriptions& old);

// Disconnects the methods of an object that is being destroyed from the signals of proxies. Other
// connections can wait for the next emission, but a subscription keeps an isolated plugin running.
void end_subscriptions_for(const Object& receiver) noexcept;

// Serves Operation::Connect, and returns the function that ends the subscription when it is
// released. `subscriber` is the isolated plugin that has asked, or else null.
OwnedValue accept_subscription(Object& emitter, const bridge::Request& request, Owner* subscriber);

} // namespace tenon::core
