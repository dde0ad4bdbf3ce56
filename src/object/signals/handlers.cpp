#include "object/signals/handlers.hpp"

#include <algorithm>
#include <iterator>
#include <span>

#include "base/descriptor.hpp"
#include "object/instances/extras.hpp"
#include "object/signals/delivery.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"

using namespace tenon::core;

tn_connection::tn_connection() = default;
tn_connection::~tn_connection() { release_handler(); }

void tn_connection::release_handler() noexcept {
    function = {};
    ending = {};
    queue = {};
    if (const Shape* const counted = std::exchange(method_shape, nullptr))
        guard(nullptr, [&] { target->handlers.count_method({method, counted}, false); });
}

void tn_connection::dispose() noexcept {
    release_handler();
    release();
}

void Handlers::admit_this_thread() noexcept {
    const std::lock_guard lock(mutex_);
    reader_ = reader_.load() ? static_cast<const void*>(this) : this_thread;
}

bool Handlers::has_other_readers() const noexcept {
    return reader_.load() && reader_.load() != this_thread;
}

// Gives the list an array of its connected handlers, with as much room again, and returns the old
// one. Connections whose target has gone are left to the caller to disconnect.
Handlers::Array* Handlers::compact(List& list, std::vector<SharedPtr<tn_connection>>& orphans) {
    Array* const old = list.array;
    const std::size_t size = old ? old->size.load() : 0;
    auto next = std::make_unique<Array>(2 * (size - list.disconnected) + 1);
    for (std::size_t i = 0; i < size; ++i) {
        const SharedPtr<tn_connection>& each = old->items[i];
        if (!each->is_connected()) continue;
        next->items[next->size++] = each;
        if (each->target && each->target->is_expired()) orphans.push_back(each);
    }
    list.disconnected = 0;
    list.array = next.release();
    return old;
}

Handlers::List& Handlers::list_for(tn_quark signal) {
    if (first_signal_ == 0) first_signal_ = signal;
    if (first_signal_ == signal) return first_list_;
    if (List* const known = find_keyed(index_, signal)) return *known;
    List& added = other_lists_.emplace_back();
    added.hash = signal;
    index_.insert(added);
    return added;
}

// At most half of an array is disconnected, so the search is short.
void Handlers::find_sole() noexcept {
    const Array* const array = first_list_.array;
    const tn_connection* found = nullptr;
    if (array && array->size - first_list_.disconnected == 1)
        for (const SharedPtr<tn_connection>& each : std::span(array->items).first(array->size))
            if (each->is_connected() && each->direct.invoke) found = each.get();
    sole_ = found;
}

void Handlers::connect(tn_connection& connection) {
    std::vector<SharedPtr<tn_connection>> orphans;
    std::unique_lock lock(mutex_);
    List* const list = &list_for(connection.signal);
    const Array* const current = list->array;
    Array* const old =
        !current || current->size == current->items.size() ? compact(*list, orphans) : nullptr;
    Array& array = *list->array;
    array.items[array.size] = SharedPtr(&connection);
    ++array.size;
    find_sole();
    const bool seen_by_others = has_other_readers();
    lock.unlock();
    if (old) old->retire(seen_by_others);
    for (const SharedPtr<tn_connection>& each : orphans) disconnect(*each);
}

void Handlers::disconnect(tn_connection& connection) noexcept {
    std::vector<SharedPtr<tn_connection>> orphans; // The next emission or connection drops them.
    std::unique_lock lock(mutex_);
    if (connection.state.fetch_or(tn_connection::disconnected | tn_connection::revoked) &
        tn_connection::disconnected)
        return;
    connection.retain(); // Until it is disposed of.
    List& list =
        connection.signal == first_signal_ ? first_list_ : *find_keyed(index_, connection.signal);
    Array* old = nullptr;
    if (2 * ++list.disconnected > list.array.load()->size)
        guard(nullptr, [&] { old = compact(list, orphans); });
    find_sole();
    const bool seen_by_others = has_other_readers();
    lock.unlock();
    if (connection.home) connection.ending = PendingWork::of(connection.function.handle());
    if (seen_by_others) heavy_barrier();
    if (old) old->retire(false);
    connection.retire(false);
}

std::vector<SharedPtr<tn_connection>> Handlers::connections() {
    std::vector<SharedPtr<tn_connection>> all;
    const auto add = [&](const List& list) {
        if (const Array* const array = list.array)
            std::ranges::copy(std::span(array->items).first(array->size), std::back_inserter(all));
    };
    const std::lock_guard lock(mutex_);
    add(first_list_);
    std::ranges::for_each(other_lists_, add);
    return all;
}

std::vector<Handlers::Member> Handlers::connected_signals() {
    std::vector<Member> signals;
    for (const SharedPtr<tn_connection>& each : connections())
        if (tn_connection_is_connected(each.get())) signals.emplace_back(each->signal, each->shape);
    return signals;
}

std::vector<Handlers::Member> Handlers::connected_methods() {
    std::vector<Member> methods;
    const std::lock_guard lock(mutex_);
    for (const auto& [method, count] : methods_)
        if (count > 0) methods.push_back(method);
    return methods;
}

void Handlers::count_method(Member method, bool is_connected) {
    const std::lock_guard lock(mutex_);
    methods_[method] += is_connected ? 1 : SIZE_MAX;
}

// It makes no list, since the object may have been given up for want of memory. Disconnecting may
// replace an array, so it goes round each until a whole turn finds nothing.
void Handlers::disconnect_closures_of(const Object& object) noexcept {
    std::unique_lock lock(mutex_);
    const auto sweep = [&](const List& list) {
        for (std::size_t at = 0, misses = 0;; ++at) {
            const Array* const array = list.array;
            if (!array || misses++ >= array->size) return;
            tn_connection& each = *array->items[at % array->size];
            if (each.home != &object || !each.is_connected()) continue;
            misses = 0;
            each.retain();
            lock.unlock();
            disconnect(each);
            each.release();
            lock.lock();
        }
    };
    sweep(first_list_);
    for (const List& list : other_lists_) sweep(list);
}

void Handlers::clear() noexcept {
    clear(first_list_);
    for (List& list : other_lists_) clear(list);
}

void Handlers::clear(List& list) noexcept {
    std::unique_lock lock(mutex_);
    const std::unique_ptr<Array> array(list.array.exchange(nullptr));
    sole_ = nullptr;
    if (!array) return;
    // Those that are disconnected already belong to whoever disconnected them.
    for (SharedPtr<tn_connection>& each : std::span(array->items).first(array->size))
        if (each->state.fetch_or(tn_connection::disconnected) & tn_connection::disconnected)
            each = {};
    lock.unlock();
    for (const SharedPtr<tn_connection>& each : array->items)
        if (each) each->release_handler();
}

void Handlers::freeze() noexcept {
    const std::lock_guard lock(mutex_);
    ++freezes_;
}

bool Handlers::defer(std::string_view property) {
    if (freezes_.load(std::memory_order_relaxed) == 0) return false;
    const std::lock_guard lock(mutex_);
    const auto add = [&] {
        if (deferred_names_.contains(property)) return;
        std::list<std::string> added = {std::string(property)};
        deferred_names_.insert(added.front());
        deferred_.splice(deferred_.end(), added);
    };
    // The property has changed, so without memory its notification is early rather than lost.
    return freezes_ > 0 && guard(nullptr, add) == TN_OK;
}

// It needs no memory, since a destructor calls it and cannot try again.
std::list<std::string> Handlers::thaw() {
    const std::lock_guard lock(mutex_);
    if (freezes_ == 0) fail(TN_WRONG_STATE, "its notifications are not frozen");
    if (--freezes_ > 0) return {};
    deferred_names_.clear();
    return std::exchange(deferred_, {});
}

namespace {

void check_handler(const Shape& handler, const Shape& signal) {
    const bool takes_prefix =
        handler.arity <= signal.arity &&
        std::equal(handler.parts.begin() + 1, handler.parts.end(), signal.parts.begin() + 1);
    const bool gives_result =
        signal.part().form == Shape::Form::Void || &handler.part() == &signal.part();
    if (!takes_prefix || !gives_result)
        fail(TN_MISMATCH, "the signal is {}, and the handler {}", signal.name, handler.name);
}

const Shape& aim(tn_connection& connection, const tn_connection_desc& desc) {
    if (!desc.method) {
        const Shape& shape = function_shape(desc.handler);
        connection.function = share_function(desc.handler, shape);
        Function& function = *static_cast<Function*>(desc.handler->state);
        connection.home = function.home.object;
        connection.is_weak = function.weak != nullptr;

        function.signal = find_quark(desc.signal);
        return shape;
    }
    Object& target = Object::whole(desc.handler);
    const Entry entry(target);
    const Shape& shape = layout_of(entry).members.require_method(desc.method).callable.shape();
    connection.target = SharedPtr(&Extras::of(target));
    connection.method = intern(desc.method);
    connection.target->handlers.count_method({connection.method, &shape}, true);
    connection.method_shape = &shape;
    return shape;
}

tn_shortcut direct_call(const Callable& handler, const Members::BoundSignal& signal) noexcept {
    if (signal.is_built_in || handler.shape().part().form != Shape::Form::Void) return {};
    const Shape& shape = *signal.signal->shape;
    return {0, shape.arity, shape.sieves.data(), handler.invoker(), handler.typed(), 0, {}};
}

} // namespace

tn_status tn_object_connect(tn_object* object, const tn_connection_desc* desc,
                            tn_connection** connection, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& emitter = Object::whole(object);
        const char* const name =
            require_name(require_descriptor(desc, "the descriptor").signal, "the signal's name");
        const Entry entry(emitter);
        const Layout& layout = layout_of(entry);
        const Members::BoundSignal* const signal = layout.members.signal(find_quark(name));
        if (!signal) layout.members.no_signal(name);

        auto made = SharedPtr<tn_connection>::make();
        made->queued = desc->queue || (desc->flags & TN_CONNECT_QUEUED);
        explain([&] { return fmt::format("cannot connect to {}.{}", layout.name(), name); },
                [&] {
                    check_handler(aim(*made, *desc), *signal->signal->shape);
                    if (made->queued) check_queueable(*signal->signal->shape);
                    if (desc->queue) Class::of(emitter).runtime->check_queue(desc->queue);
                });
        made->queue = OwnedValue::share(TN_KIND_OBJECT, desc->queue);
        made->signal = signal->quark();
        made->detail = desc->detail && *desc->detail ? intern(desc->detail) : 0;
        made->after = (desc->flags & TN_CONNECT_AFTER) != 0;
        made->shape = signal->signal->shape;
        if (made->after || made->detail != 0 || made->target || made->queued || made->is_weak)
            made->state = tn_connection::special;
        else
            made->direct =
                direct_call(static_cast<Function*>(desc->handler->state)->callable, *signal);
        made->emitter = SharedPtr(&Extras::of(emitter));
        made->emitter->handlers.connect(*made);
        if (connection) *connection = made.detach();
    });
}

tn_connection* tn_connection_retain(tn_connection* connection) noexcept {
    if (connection) connection->retain();
    return connection;
}

void tn_connection_release(tn_connection* connection) noexcept {
    if (connection) connection->release();
}

void tn_connection_disconnect(tn_connection* connection) noexcept {
    if (connection) connection->emitter->handlers.disconnect(*connection);
}

bool tn_connection_is_connected(const tn_connection* connection) noexcept {
    return connection && connection->is_connected() &&
           !(connection->target && connection->target->is_expired());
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
