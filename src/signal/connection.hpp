// A connection ties one signal of one object to a handler, which is a function or another object's
// method.
#pragma once

#include <list>
#include <map>
#include <set>
#include <vector>

#include <tenon/signals.h>

#include "base/quark.hpp"
#include "function/pending_work.hpp"
#include "gate/hazard.hpp"

namespace tenon::core {

// A signal or a method, with the shape that it had when it was connected.
using NameAndShape = std::pair<tn_quark, const Shape*>;

// Records what is connected to an object's methods, so that a reload can refuse to drop or change
// such a method.
class ConnectedMethods final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::ConnectedMethods;
    using Attachment::Attachment;

    // A source or a delayed call is counted with the signature that it expects of the method, and a
    // queued emission with that of its signal.
    enum class Use : std::uint8_t { Event, Delivery };
    void add(Use use, NameAndShape method);
    void remove(Use use, NameAndShape method) noexcept;
    std::vector<NameAndShape> list(Use use);

    // Says how many uses of one kind there are, and how many have ended.
    struct Count {
        std::size_t open = 0;
        std::size_t ended = 0;
    };
    Count count(Use use, NameAndShape method) noexcept;

    // Does what list() does, but also gives the methods whose uses have all ended.
    std::vector<NameAndShape> list_ever(Use use);

    // These keep track of the connections from signals to the object's methods.
    void add_caller(tn_connection& connection);
    void remove_caller(tn_connection& connection) noexcept;
    std::vector<SharedPtr<tn_connection>> callers();

private:
    Mutex mutex_;
    std::set<tn_connection*> callers_ TENON_GUARDED_BY(mutex_);
    std::map<std::pair<Use, NameAndShape>, Count> counts_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core

// An emission protects the connection with a hazard pointer while it uses the handler.
// Disconnecting retires the connection, so the handler is released only once no emission is using
// it.
struct tn_connection final : tenon::core::Counted, tenon::core::Retirable {
    // `disconnected`, `revoked` and `special` are the top bits of `state`. The bits below them
    // count how often the connection has been blocked. So if `state` is zero, an emission has only
    // to call `function`.
    static constexpr std::uint64_t disconnected = std::uint64_t{1} << 63;

    // This bit of `state` means that calls of the handler that are already queued must not run. A
    // connection that ends only because its emitter has been destroyed does not get this bit.
    static constexpr std::uint64_t revoked = std::uint64_t{1} << 62;

    // This bit of `state` means that an emission cannot simply call `function`. It is set if the
    // connection has a detail, is queued or runs after the others, or if its handler is a method, a
    // function that holds its object weakly, or one whose arguments must be converted.
    static constexpr std::uint64_t special = std::uint64_t{1} << 61;

    tn_connection() = default;
    ~tn_connection() override { release_handler(); }

    bool is_connected() const noexcept { return !(state.load() & disconnected); }
    bool has_lost_target() const noexcept { return target && target->table.is_expired(); }
    void release_handler() noexcept;

    // Once the connection has ended, this waits for the other threads that are running its handler.
    void wait_for_handler() const noexcept;

    std::atomic<std::uint64_t> state = 0;
    // How many C++ Connections hold this one, beyond the first; see tn_connection_share.
    std::atomic<std::size_t> further_holders = 0;
    std::atomic<std::size_t> handles = 0; // Counts the references of the C API's users.
    // If a start hook has made the connection, this is the HomeScope::run_number() of its latest
    // run.
    std::atomic<std::uint32_t> start_run = 0;
    tn_quark signal = 0;

    // Lets an emission invoke the handler directly, after checking the arguments. It is empty if
    // the connection is `special` for any reason but that its handler is a method, if the signal is
    // built in or has class handlers, or if the handler returns a result. A method's code is looked
    // up again for each emission, since a reload may have replaced it.
    tn_shortcut direct{};
    const tenon::core::Shape* signal_shape = nullptr;
    tn_quark detail = 0;
    std::uint64_t number = 0; // An object's later connections have higher numbers.
    bool after = false;
    bool queued = false;
    tenon::core::OwnedValue queue;

    // These are set if the handler is a function object, and not a method called by name. `home` is
    // the object whose code made the function, if any. `is_weak` is true if a start hook made it,
    // so that it does not keep `home` alive.
    tenon::core::OwnedValue function;
    const tenon::core::Object* home = nullptr;
    bool is_weak = false;
    std::uintptr_t handler_code = 0; // The address of the function's code.
    const tenon::core::Shape* function_shape = nullptr;

    // The next fields are set if the handler function was made by an object that has start or stop
    // hooks, a "listener". They give that object's gate, and its entry in Handlers::listeners_.
    using Listeners = std::list<tenon::core::SharedPtr<tenon::core::SideTable>>;
    const tn_gate* listener_gate = nullptr;
    Listeners::iterator listener;

    // From disconnection until the handler function has been released, this makes a reload wait
    // before it moves the object whose code made the function.
    tenon::core::PendingWork releasing;

    // These describe a handler that is a method. A reload may since have changed the method's
    // signature, but not its number of arguments.
    tenon::core::SharedPtr<tenon::core::ConnectedMethods> target;
    tenon::core::Object* target_object = nullptr; // Use it only after SideTable::borrow().
    const tn_sieve* method_checks = nullptr;
    tn_quark method = 0;
    const tenon::core::Shape* method_shape = nullptr;
    std::atomic<bool> has_missed_calls = false; // The target is a proxy whose process has gone.

    tenon::core::SharedPtr<tenon::core::SideTable> emitter;

    // If the emitter is a proxy, this owns the other process's half of the connection, which ends
    // when it is released. `is_subscription` is true for that other half. See subscription.hpp.
    std::atomic<tn_object*> subscription = nullptr;
    bool is_subscription = false;

private:
    void dispose() noexcept override;
};
