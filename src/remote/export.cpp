#include "remote/export.hpp"

#include <array>

#include <tenon/property.h>
#include <tenon/signals.h>

namespace tenon::remote {
namespace {

// Returns a function that ends the connection when it is released.
Value post_when_destroyed(const bridge::Site& site, tn_object& object, tn_value function) {
    const std::array arguments = {function, tn_value_c_string(""), tn_value_bool(false),
                                  tn_value_bool(true)};
    tn_value made = tn_value_none();
    throw_if(libtenon().subscribe(site, object,
                                  {Operation::Connect, TN_SIGNAL_DESTROYED, arguments}, made));
    return Value::adopt(made);
}

} // namespace

void Export::count_sending(tn_object& object) noexcept {
    const Lock lock(mutex_);
    if (!strong_) strong_ = tn_object_retain(&object);
    ++sendings_;
}

bool Export::let_go(const bridge::Site& site, std::uint64_t arrivals, tn_value on_destroyed) {
    Value connection;
    if (const Handle alive = object();
        alive.get() && tn_value_kind(on_destroyed) == TN_KIND_FUNCTION)
        connection = post_when_destroyed(site, *alive.get(), on_destroyed);
    tn_object* released = nullptr;
    {
        const Lock lock(mutex_);
        std::swap(connection, on_destroyed_);
        sendings_ -= std::min(arrivals, sendings_);
        if (sendings_ == 0) released = std::exchange(strong_, nullptr);
    }
    connection = Value();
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
    if (freezes_ > 0 || on_destroyed_.kind() != TN_KIND_NONE) return false;
    if (strong_ && libtenon().release_unless_last(*strong_)) strong_ = nullptr;
    return !strong_;
}

void Export::retire() noexcept {
    Handle strong;
    Value connection;
    std::size_t freezes = 0;
    {
        const Lock lock(mutex_);
        strong = Handle(std::exchange(strong_, nullptr));
        connection = std::move(on_destroyed_);
        freezes = std::exchange(freezes_, 0);
    }
    connection = Value();
    for (const Handle alive = object(); alive.get() && freezes > 0; --freezes)
        tn_object_thaw_notify(alive.get(), nullptr);
}

} // namespace tenon::remote
