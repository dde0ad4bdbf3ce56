#include "signal/connection.hpp"

#include <algorithm>

#include "dispatch/running_handler.hpp"

using namespace tenon::core;

void ConnectedMethods::add(Use use, NameAndShape method) {
    const Lock lock(mutex_);
    ++counts_[{use, method}].open;
}

void ConnectedMethods::remove(Use use, NameAndShape method) noexcept {
    const Lock lock(mutex_);
    Count& count = counts_.find({use, method})->second;
    --count.open;
    ++count.ended;
}

ConnectedMethods::Count ConnectedMethods::count(Use use, NameAndShape method) noexcept {
    const Lock lock(mutex_);
    const auto found = counts_.find({use, method});
    return found != counts_.end() ? found->second : Count();
}

std::vector<NameAndShape> ConnectedMethods::list_ever(Use use) {
    std::vector<NameAndShape> methods;
    const Lock lock(mutex_);
    for (const auto& each : counts_)
        if (each.first.first == use) methods.push_back(each.first.second);
    return methods;
}

std::vector<NameAndShape> ConnectedMethods::list(Use use) {
    std::vector<NameAndShape> methods = list_ever(use);
    std::erase_if(methods, [&](NameAndShape each) { return count(use, each).open == 0; });
    return methods;
}

void ConnectedMethods::add_caller(tn_connection& connection) {
    const Lock lock(mutex_);
    callers_.insert(&connection);
}

void ConnectedMethods::remove_caller(tn_connection& connection) noexcept {
    const Lock lock(mutex_);
    callers_.erase(&connection);
}

std::vector<SharedPtr<tn_connection>> ConnectedMethods::callers() {
    std::vector<SharedPtr<tn_connection>> all;
    const Lock lock(mutex_);
    all.reserve(callers_.size());
    for (tn_connection* each : callers_) all.emplace_back(each);
    return all;
}

void tn_connection::release_handler() noexcept {
    tn_object_release(subscription.exchange(nullptr));
    function = {};
    releasing = {};
    queue = {};
    if (target) target->remove_caller(*this);
}

// A method, and a function that a start hook has made, use only their object, which a call keeps
// alive. A handler that ends its own connection cannot wait.
void tn_connection::wait_for_handler() const noexcept {
    const Retirable* const self = this;
    const auto is_own_call = [self](const tn_frame& each) { return hazards_of(&each)[1] == self; };
    if (target || is_weak || std::ranges::any_of(own_frames(), is_own_call)) return;
    const OwnedValue object = strong_reference(*emitter);
    tenon::core::wait_for_handler(
        object.handle() ? Arena::of(*object.handle()).runtime : nullptr,
        [self] { return flag_threads_holding(self, 0); },
        [this] { return "the signal " + text_of(signal); });
}

void tn_connection::dispose() noexcept {
    release_handler();
    release();
}

tn_connection* tn_connection_retain(tn_connection* connection) noexcept {
    if (!connection) return nullptr;
    ++connection->handles;
    connection->retain();
    return connection;
}

void tn_connection_release(tn_connection* connection) noexcept {
    if (!connection) return;
    --connection->handles;
    connection->release();
}

bool tn_connection_is_connected(const tn_connection* connection) noexcept {
    return connection && connection->is_connected() && !connection->has_lost_target();
}

void tn_connection_block(tn_connection* connection) noexcept {
    if (connection) ++connection->state;
}

tn_status tn_connection_unblock(tn_connection* connection, tn_error** error) noexcept {
    return guard(error, [&] {
        std::atomic<std::uint64_t>& state = require(connection, "the connection").state;
        for (std::uint64_t seen = state.load();;) {
            if (seen % tn_connection::special == 0)
                fail(TN_WRONG_STATE, "the connection to {} is not blocked",
                     text_of(connection->signal));
            if (state.compare_exchange_weak(seen, seen - 1)) return;
        }
    });
}
