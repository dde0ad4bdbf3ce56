// A connection ties one signal of one object to a handler, which is a function or another object's
// method.
#pragma once

#include <list>
#include <map>
#include <vector>

#include <tenon/signals.h>

#include "base/quark.hpp"
#include "function/pending_work.hpp"
#include "gate/hazard.hpp"

namespace tenon::core {

// A signal or a method, with the shape that it had when it was connected.
using NameAndShape = std::pair<tn_quark, const Shape*>;

// Counts the connections to each of an object's methods, so that a reload can refuse to drop or
// change a method that is connected.
class ConnectedMethods final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::ConnectedMethods;
    using Attachment::Attachment;

    void add(NameAndShape method);
    void remove(NameAndShape method) noexcept;
    std::vector<NameAndShape> list();

private:
    Mutex mutex_;
    std::map<NameAndShape, std::size_t> counts_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core

// An emission protects the connection with a hazard pointer while it uses the handler.
// Disconnecting retires the connection, so the handler is released only once no emission is using
// it.
struct tn_connection final : tenon::core::Counted, tenon::core::Retirable {
    // These are the top bits of `state`. The bits below them count how often the connection has
    // been blocked. So if `state` is zero, an emission has only to call `function`.
    static constexpr std::uint64_t disconnected = std::uint64_t{1} << 63;

    // Calls that are already queued must not run. A connection that ends only because its emitter
    // has been destroyed does not get this bit.
    static constexpr std::uint64_t revoked = std::uint64_t{1} << 62;

    // The connection has a detail, is queued, runs after others, or has a method or a weak function
    // as its handler.
    static constexpr std::uint64_t special = std::uint64_t{1} << 61;

    tn_connection() = default;
    ~tn_connection() override { release_handler(); }

    bool is_connected() const noexcept { return !(state.load() & disconnected); }
    bool has_lost_target() const noexcept { return target && target->table.is_expired(); }
    void release_handler() noexcept;

    std::atomic<std::uint64_t> state = 0;
    tn_quark signal = 0;

    // It is filled in if an emission has only to check the arguments and invoke the function.
    tn_shortcut direct{};
    const tenon::core::Shape* signal_shape = nullptr;
    tn_quark detail = 0;
    bool after = false;
    bool queued = false;
    tenon::core::OwnedValue queue;

    // These describe a handler that is a function.
    tenon::core::OwnedValue function;
    const tenon::core::Object* home = nullptr;
    bool is_weak = false;

    // If the function's home is a listener, these give its class and its place in Handlers.
    using Listeners = std::list<tenon::core::SharedPtr<tenon::core::SideTable>>;
    const tn_gate* listener_gate = nullptr;
    Listeners::iterator listener;

    // From disconnecting until the function has been released, this makes a reload of its home
    // wait.
    tenon::core::PendingWork releasing;

    // These describe a handler that is a method. The shape is null unless `target` counts it.
    tenon::core::SharedPtr<tenon::core::ConnectedMethods> target;
    tn_quark method = 0;
    const tenon::core::Shape* method_shape = nullptr;

    tenon::core::SharedPtr<tenon::core::SideTable> emitter;

private:
    void dispose() noexcept override;
};
