#include "object/destroy.hpp"

#include "dispatch/object_queue.hpp"
#include "function/closures.hpp"
#include "function/error_handler.hpp"
#include "function/proxy.hpp"
#include "lifetime/last_reference.hpp"
#include "object/arguments.hpp"
#include "object/start_stop.hpp"
#include "object/state.hpp"
#include "signal/emission.hpp"
#include "signal/handlers.hpp"
#include "signal/subscription.hpp"
#include "tree/node.hpp"
#include "tree/tree.hpp"
#include "type/allocation.hpp"

namespace tenon::core {
namespace {

// Takes the steps that come between the last release and the destructors. An object without a side
// table needs none of them.
void dismantle(const Entry& entry, Object& object) noexcept {
    stop_for_good(entry);
    emit_destroyed(entry);
    remove_all_members(object);
    if (Handlers* const handlers = find_attachment<Handlers>(object)) handlers->clear();
    end_subscriptions_for(object);
    clear_object_queue(object);
    forget_arguments(object);

    // A handler of the signal "destroyed" must not keep a new reference to the object. Skip the
    // check if the object's code has made functions: they hold references too, but harmlessly,
    // since they are about to be revoked.
    const std::uint32_t expected = this_thread->note(&entry.frame()).holds_object ? 2 : 1;
    if (object.references.load() > expected && !find_attachment<Closures>(object))
        fatal(
            "an object was retained after its last release, by a handler of its signal destroyed");
}

void free_header(Class& of, Object& object) noexcept {
    const auto side_table = SharedPtr<SideTable>::adopt(SideTable::find(object));
    const StateHook retire = of.layout().definition().retire;
    if (!retire) return of.free_header(object);
    object.references = 0;
    retire(object.state);
}

// Frees the memory of the object's state, which has been destroyed or was never constructed, and
// gives up the caller's reference. Functions and work that the object's code has made may keep the
// header for longer.
TN_SLOW void free_object(Class& of, Object& object) noexcept {
    Closures::revoke(object, object.state);
    if (!of.layout().definition().retire) free_state(object, object.state, of.layout().storage);
    if (!object.release_if_shared()) free_header(of, object);
}

TN_SLOW void destroy_in_full(const Entry& entry, Class& of, Object& object) noexcept {
    // If the object has been destroyed already, the reference just released belonged to a function
    // that outlived it, and only the header is left to free.
    if (!object.is_live()) return free_header(of, object);
    object.set_phase(Object::Phase::Dead);
    if (SideTable::find(object)) dismantle(entry, object);
    destroy_state(entry, of.layout(), object.state);
    free_object(of, object);
}

// Destroys an object whose last reference has gone. The fast path serves most objects: those that
// need only one destructor, and whose state is allocated together with their header.
TN_INLINE void destroy(const Entry& entry, Object& object) noexcept {
    Class& of = Class::of(object);
    const Class::SimpleState& simple = of.simple;
    char* const state = static_cast<char*>(object.state);
    char* const cell = state - simple.prefix;
    if (TN_UNLIKELY(!simple.applies.load(std::memory_order_relaxed) || !object.is_live() ||
                    cell != of.pool.room_of(object).data() || SideTable::find(object)))
        return destroy_in_full(entry, of, object);
    object.set_phase(Object::Phase::Dead);
    if (simple.destroy) {
        simple.destroy(state + simple.offset);
        report_raised(entry);
        // The destructor may have made a function, which gives the object a side table.
        if (TN_UNLIKELY(SideTable::find(object))) return free_object(of, object);
    }
    TENON_POISON(cell, simple.size);
    of.free_header(object);
}

// Returns true if anything would notice the proxy's destruction, or be lost in it. The proxy itself
// and its channel each hold one reference to the side table. So does each connection, link and weak
// reference.
bool is_watched(const Object& proxy) noexcept {
    const SideTable* const table = SideTable::find(proxy);
    if (!table) return false;
    if (table->use_count() > 2) return true;
    const Node* const node = table->find<Node>();
    const Lock lock(tree_mutex);
    return node && !node->members.empty();
}

} // namespace

void delete_instance(Object& object) noexcept {
    release_last_reference(object, [&](const Entry& entry) { destroy(entry, object); });
}

// The proxy's class stays valid meanwhile, because the caller still has its reference.
void delete_proxy(Object& object) noexcept {
    using Parking = bridge::Channel::Parking;
    for (int tries = 0; tries < 8 && object.is_live() && is_watched(object); ++tries) {
        const Entry entry(enter_regardless(*object.gate, nullptr));
        if (object.release_if_shared()) return;
        const bridge::SharedChannel channel = channel_of(object);
        const Parking outcome = channel ? channel->park(object) : Parking::Refused;
        if (outcome == Parking::Parked) return;
        if (outcome == Parking::Refused) break;
    }
    release_last_reference(object, [&](const Entry& entry) {
        Proxy* const proxy = find_attachment<Proxy>(object);
        const SharedPtr<Proxy> kept(proxy);
        destroy(entry, object);
        if (const Proxy::Target target = proxy ? proxy->exchange({}) : Proxy::Target();
            target.channel)
            target.channel->let_go();
    });
}

void discard_unbuilt(Object& object) noexcept {
    object.set_phase(Object::Phase::Dead);
    if (SideTable* const table = SideTable::find(object)) {
        table->abandon();
        table->is_dormant = false;
    }
    free_object(Class::of(object), object);
}

} // namespace tenon::core
