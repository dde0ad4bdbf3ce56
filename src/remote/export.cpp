#include "remote/export.hpp"

#include <tenon/property.h>

#include "remote/function.hpp"

namespace tenon::remote {
namespace {

tn_connection* post_when_destroyed(tn_object& object, tn_object& function) {
    const bridge::SharedChannel peer = libtenon().channel_of(function);
    if (!peer) fail(TN_WRONG_TYPE, "the function is not one of the peer's");
    const Value handler = make_action([peer] {
        tn_value result = tn_value_none();
        tn_error_release(peer->request({Operation::Post, TN_SIGNAL_DESTROYED}, result));
        tn_value_clear(&result);
    });
    const tn_connection_desc desc{
        sizeof desc, TN_SIGNAL_DESTROYED, nullptr, 0, handler.handle().as.object, nullptr, nullptr};
    tn_connection* made = nullptr;
    checked(tn_object_connect, &object, &desc, &made);
    return made;
}

} // namespace

void Export::count_sending(tn_object& object) noexcept {
    const Lock lock(mutex_);
    if (!strong_) strong_ = tn_object_retain(&object);
    ++sendings_;
}

bool Export::let_go(std::uint64_t arrivals, tn_value on_destroyed) {
    Connection connection;
    if (const Handle alive = object();
        alive.get() && tn_value_kind(on_destroyed) == TN_KIND_FUNCTION)
        connection = Connection(post_when_destroyed(*alive.get(), *on_destroyed.as.object));
    tn_object* released = nullptr;
    {
        const Lock lock(mutex_);
        std::swap(connection, on_destroyed_);
        sendings_ -= std::min(arrivals, sendings_);
        if (sendings_ == 0) released = std::exchange(strong_, nullptr);
    }
    if (connection.get()) tn_connection_disconnect(connection.get());
    tn_object_release(released);
    return object().get() != nullptr;
}

void Export::freeze(tn_object& object) {
    checked(tn_object_freeze_notify, &object);
    const Lock lock(mutex_);
    ++freezes_;
}

void Export::thaw(tn_object& object) {
    {
        const Lock lock(mutex_);
        if (freezes_ == 0) fail(TN_WRONG_STATE, "this connection has not frozen the notifications");
        --freezes_;
    }
    checked(tn_object_thaw_notify, &object);
}

bool Export::try_retire() noexcept {
    const Lock lock(mutex_);
    if (freezes_ > 0 || on_destroyed_.get()) return false;
    if (strong_ && libtenon().release_unless_last(*strong_)) strong_ = nullptr;
    return !strong_;
}

void Export::retire() noexcept {
    Handle strong;
    Connection connection;
    std::size_t freezes = 0;
    {
        const Lock lock(mutex_);
        strong = Handle(std::exchange(strong_, nullptr));
        connection = std::move(on_destroyed_);
        freezes = std::exchange(freezes_, 0);
    }
    if (connection.get()) tn_connection_disconnect(connection.get());
    for (const Handle alive = object(); alive.get() && freezes > 0; --freezes)
        tn_object_thaw_notify(alive.get(), nullptr);
}

} // namespace tenon::remote
