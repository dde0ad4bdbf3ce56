#include "signal/handlers.hpp"

#include <algorithm>
#include <iterator>

#include "function/shared_handles.hpp"

namespace tenon::core {

void Handlers::add_this_thread_as_reader() noexcept {
    const Lock lock(mutex_);
    reader_ = reader_.load() ? static_cast<const void*>(this) : this_thread;
}

bool Handlers::has_other_readers() const noexcept {
    return reader_.load() && reader_.load() != this_thread;
}

// Gives the list a new array of the connections that are still connected, with room for as many
// again, and returns the old array. Connections to an object that has gone are added to `orphans`.
Handlers::Array* Handlers::compact(List& list, Connections& orphans) {
    Array* const old = list.array;
    const std::size_t size = old ? old->size.load() : 0;
    auto next = std::make_unique<Array>(2 * (size - list.disconnected) + 1);
    for (std::size_t i = 0; i < size; ++i) {
        const SharedPtr<tn_connection>& each = old->items[i];
        if (!each->is_connected()) continue;
        next->items[next->size++] = each;
        if (each->has_lost_target()) orphans.push_back(each);
    }
    // Only reorder() leaves the connections out of order.
    const auto kept = std::span(next->items).first(next->size);
    const auto number = [](const SharedPtr<tn_connection>& each) { return each->number; };
    if (!std::ranges::is_sorted(kept, {}, number)) std::ranges::sort(kept, {}, number);
    list.disconnected = 0;
    list.array = next.release();
    return old;
}

Handlers::List& Handlers::list_for(const tn_connection& connection) {
    const std::size_t wanted = key_of(connection.signal, connection.detail);
    if (connection.detail != 0)
        has_details_ = true;
    else if (first_signal_ == 0)
        first_signal_ = connection.signal;
    if (first_signal_ == wanted) return first_list_;
    if (List* const known = find_keyed(index_, wanted)) return *known;
    List& added = other_lists_.emplace_back();
    added.hash = wanted;
    index_.insert(added);
    return added;
}

// Updates `sole_`, the connection that emit_to_sole() calls. Only the first signal that was ever
// connected on this object qualifies, and only while it has exactly one connection, which can be
// invoked directly. The search is short, because at most half of an array's entries are
// disconnected.
void Handlers::find_sole() noexcept {
    const Array* const array = first_list_.array;
    const tn_connection* found = nullptr;
    if (array && array->size - first_list_.disconnected == 1 && !has_had_listeners_)
        for (const SharedPtr<tn_connection>& each : std::span(array->items).first(array->size))
            if (each->is_connected() && each->direct.name != 0) found = each.get();
    sole_ = found;
    sole_kind_ = !found ? Sole::None : found->target ? Sole::Method : Sole::Function;
}

std::vector<OwnedValue> Handlers::listeners(std::uint64_t& closing) {
    std::vector<OwnedValue> living;
    const Lock lock(mutex_);
    living.reserve(listeners_.size());
    closing = last_closing_;
    for (const auto& [gate, tables] : listeners_)
        for (const SharedPtr<SideTable>& each : tables) {
            OwnedValue object = strong_reference(*each);
            if (!object.handle()) continue;
            living.push_back(std::move(object));
            break;
        }
    return living;
}

void Handlers::forget_closing(std::uint64_t closing) noexcept {
    const Lock lock(mutex_);
    if (last_closing_ == closing) last_closing_ = 0;
}

// Removes the connection's listener, if it has one, from `listeners_`. A listener is an object with
// start or stop hooks whose code made the handler. Erasing the entry cannot destroy the listener's
// side table under the lock, because the handler still refers to that table.
void Handlers::forget_listener(tn_connection& connection, std::uint64_t closing) noexcept {
    const auto found = listeners_.find(std::exchange(connection.listener_gate, nullptr));
    if (found == listeners_.end()) return;
    found->second.erase(connection.listener);
    if (found->second.empty()) listeners_.erase(found);
    last_closing_ = std::max(last_closing_, closing);
}

void Handlers::connect(tn_connection& connection) {
    // A function that calls another process has no home, and may be a listener itself.
    const OwnedValue home = connection.home ? hold_home(*connection.function.handle())
                            : connection.is_subscription
                                ? OwnedValue::copy(connection.function.get())
                                : OwnedValue();
    tn_connection::Listeners listener;
    if (SideTable* const homes = home.handle() ? SideTable::find(*home.handle()) : nullptr;
        homes && homes->has_hooks)
        listener.emplace_back(homes);

    Connections orphans;
    Array* old = nullptr;
    bool seen_by_others = false;
    {
        const Lock lock(mutex_);
        List& list = list_for(connection);
        connection.number = ++connections_made_;
        auto* const listeners = listener.empty() ? nullptr : &listeners_[home.handle()->gate];
        const Array* const current = list.array;
        if (!current || current->size == current->items.size()) old = compact(list, orphans);
        if (listeners) {
            has_had_listeners_ = true;
            connection.listener_gate = home.handle()->gate;
            connection.listener = listener.begin();
            listeners->splice(listeners->end(), listener);
        }
        Array& array = *list.array;
        array.items[array.size] = SharedPtr(&connection);
        ++array.size;
        find_sole();
        seen_by_others = has_other_readers();
    }
    if (old) old->retire(seen_by_others);
    for (const SharedPtr<tn_connection>& each : orphans) disconnect(*each);
}

bool Handlers::disconnect(tn_connection& connection) noexcept {
    // compact() lists here the connections whose target has been destroyed. They are left for a
    // later emission or connect() to disconnect.
    Connections orphans;
    Array* old = nullptr;
    bool seen_by_others = false;
    {
        const Lock lock(mutex_);
        if (connection.state.fetch_or(tn_connection::disconnected | tn_connection::revoked) &
            tn_connection::disconnected)
            return false;
        forget_listener(connection, this_thread_closing);
        connection.retain(); // The connection's dispose() releases this reference.
        const std::size_t its_key = key_of(connection.signal, connection.detail);
        List& list = its_key == first_signal_ ? first_list_ : *find_keyed(index_, its_key);
        try {
            if (2 * ++list.disconnected > list.array.load()->size) old = compact(list, orphans);
        } catch (const std::bad_alloc&) {
            old = nullptr; // The old array stays in use, and a later change compacts it.
        }
        find_sole();
        seen_by_others = has_other_readers();
    }
    if (connection.home) connection.releasing = PendingWork::of(connection.function.handle());
    if (seen_by_others) heavy_barrier();
    if (old) old->retire(false);
    return connection.retire(false);
}

std::vector<SharedPtr<tn_connection>> Handlers::connections() {
    Connections all;
    const auto add = [&](const List& list) {
        if (const Array* const array = list.array)
            for (const SharedPtr<tn_connection>& each : std::span(array->items).first(array->size))
                if (tn_connection_is_connected(each.get())) all.push_back(each);
    };
    const Lock lock(mutex_);
    add(first_list_);
    std::ranges::for_each(other_lists_, add);
    std::ranges::sort(all, {}, [](const SharedPtr<tn_connection>& each) { return each->number; });
    return all;
}

void Handlers::reorder(std::span<const SharedPtr<tn_connection>> order) {
    Connections orphans; // These are left for a later emission or connect() to disconnect.
    std::vector<Array*> replaced;
    {
        const Lock lock(mutex_);
        replaced.reserve(other_lists_.size() + 1);
        for (const SharedPtr<tn_connection>& each : order) each->number = ++connections_made_;
        replaced.push_back(compact(first_list_, orphans));
        for (List& each : other_lists_) replaced.push_back(compact(each, orphans));
    }
    for (Array* each : replaced)
        if (each) each->retire(true);
}

void Handlers::disconnect_closures_of(const Object& object) noexcept {
    const Lock lock(mutex_);
    disconnect_closures_in(first_list_, object);
    for (const List& list : other_lists_) disconnect_closures_in(list, object);
}

// Disconnects the handlers in `list` whose home is `object`. It runs when creating the object has
// failed, perhaps for want of memory, so it does not copy the list. Disconnecting may replace the
// array, so the loop cycles through the items until a whole pass finds nothing to disconnect.
void Handlers::disconnect_closures_in(const List& list, const Object& object) noexcept {
    for (std::size_t at = 0, misses = 0;; ++at) {
        const Array* const array = list.array;
        if (!array || misses++ >= array->size) return;
        tn_connection& each = *array->items[at % array->size];
        if (each.home != &object || !each.is_connected()) continue;
        misses = 0;
        each.retain();
        const Unlock unlock(mutex_);
        disconnect(each);
        each.release();
    }
}

void Handlers::clear() noexcept {
    const Lock lock(mutex_);
    listeners_.clear();
    clear(first_list_);
    for (List& list : other_lists_) clear(list);
}

void Handlers::clear(List& list) noexcept {
    std::unique_ptr<Array> array(list.array.exchange(nullptr));
    sole_ = nullptr;
    if (!array) return;
    // If a connection is disconnected already, the thread that did that releases its handler.
    for (SharedPtr<tn_connection>& each : std::span(array->items).first(array->size))
        if (each->state.fetch_or(tn_connection::disconnected) & tn_connection::disconnected)
            each = {};
    const Unlock unlock(mutex_); // Releasing a handler runs users' code.
    for (const SharedPtr<tn_connection>& each : array->items)
        if (each) each->release_handler();
    array.reset();
}

} // namespace tenon::core

void tn_connection_disconnect(tn_connection* connection) noexcept {
    if (connection && !tenon::core::SparingHandles::spares(connection))
        connection->emitter->find<tenon::core::Handlers>()->disconnect(*connection);
}

void tn_connection_share(tn_connection* connection) noexcept {
    if (connection) ++connection->further_holders;
}

void tn_connection_let_go(tn_connection* connection) noexcept {
    if (connection && connection->further_holders-- == 0 &&
        !connection->emitter->find<tenon::core::Handlers>()->disconnect(*connection))
        connection->wait_for_handler();
}
