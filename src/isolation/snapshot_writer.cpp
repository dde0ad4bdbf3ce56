#include "isolation/snapshot_writer.hpp"

#include <algorithm>

#include "dispatch/object_queue.hpp"
#include "isolation/open_descriptors.hpp"
#include "object/arguments.hpp"
#include "object/kept.hpp"
#include "object/saved.hpp"
#include "object/start_stop.hpp"
#include "reload/transfer.hpp"
#include "signal/handlers.hpp"
#include "signal/notify.hpp"
#include "tree/node.hpp"
#include "tree/root.hpp"

namespace tenon::core {
namespace {

tn_value nanoseconds_value(Clock::duration time) noexcept {
    return tn_value_int(std::chrono::nanoseconds(time).count());
}

// Reads an item, and refuses what no value can hold.
class DepartingConverter final : public Converter {
public:
    DepartingConverter() noexcept : Converter(Rules::State) {}

private:
    void read_record(const Place& record, const std::function<void()>& read) const override {
        for (const FreshMember& each : fresh_fields_of(record))
            check_joined(each, each.native->name);
        read();
    }

    void omit_handle(const Place& from) const override {
        if (!identity_of_handle(from).empty())
            fail(
                TN_WRONG_STATE,
                "it has a {} inside, which works only in the old process; end that in a stop hook, "
                "or make it a member of its own",
                from.shape->subject);
    }
};

// Lists where other processes' handlers stand among the object's connections.
std::vector<OwnedValue> subscriptions_to(const Object& object) {
    std::vector<OwnedValue> all;
    if (Handlers* const handlers = find_attachment<Handlers>(object))
        for (const SharedPtr<tn_connection>& each : handlers->connections())
            if (each->is_subscription)
                all.push_back(MapBuilder()
                                  .add("number", tn_value_uint(each->number))
                                  .add("signal", text_of(each->signal))
                                  .add("detail", each->detail != 0 ? text_of(each->detail) : "")
                                  .build());
    return all;
}

} // namespace

// A Type holds its runtime's pointer of the C API, and then its own. Each of the other handles
// begins with its own.
std::string identity_of_handle(const Place& handle) {
    const std::string& kind = handle.shape->subject;
    const void* const pointer =
        static_cast<const void* const*>(handle.data)[kind == "tenon.Type" ? 1 : 0];
    if (!pointer) return {};
    if (kind == "tenon.Type") return tn_type_name(static_cast<const tn_type*>(pointer));
    if (kind == "tenon.Plugin") return static_cast<const tn_plugin*>(pointer)->name;
    if (kind == "tenon.Connection")
        return tn_connection_is_connected(static_cast<const tn_connection*>(pointer)) ? kind : "";
    return kind == "tenon.Runtime" ? kind : "";
}

std::size_t SnapshotWriter::list(tn_object& object) {
    const auto [entry, is_new] = indices_.try_emplace(&object, objects_.size());
    if (is_new) objects_.push_back({OwnedValue::share(TN_KIND_OBJECT, &object)});
    return entry->second;
}

// Lists the objects in the value that the new process makes again, although they are no plugin's.
// All other objects and functions stay where they are, and the new process gets proxies for them.
void SnapshotWriter::list_objects_in(tn_value value) {
    if (has_items(value))
        for (const tn_value each : items_of(value)) list_objects_in(each);
    if (tn_value_kind(value) == TN_KIND_BOXED)
        fail(TN_WRONG_TYPE, "it holds a box, which cannot go to another process");
    if (tn_value_kind(value) != TN_KIND_OBJECT || is_proxy(*value.as.object)) return;
    tn_object& object = *value.as.object;
    const std::string& type = Class::of(object).name;
    if (type == TN_TYPE_SEMAPHORE || type == TN_TYPE_FUTURE)
        fail(TN_WRONG_STATE, "it holds a {}, which works only in the old process", type);
    Source* const source = try_from<Source>(&object);
    if (type == TN_TYPE_OBJECT || type == TN_TYPE_QUEUE || type == TN_TYPE_GROUP ||
        (source && source->facts()))
        list(object);
    else if (source && !source->may_give_way())
        fail(TN_WRONG_STATE,
             "it holds a {}, which works only in the old process; end that in a stop hook, and "
             "make it again in a start hook",
             source->name());
}

// A member that is a C++ handle has no value. It is described by a map instead.
OwnedValue SnapshotWriter::read_item(const ItemAccess& item, void* state) {
    if (!item.is_in_memory()) return item.read(state);
    const Place place = item.place(state);
    if (place.shape->form != Shape::Form::Handle)
        return DepartingConverter().to_value(place, *place.shape);
    MapBuilder handle;
    const std::string identity = identity_of_handle(place);
    handle.add("identity", identity);
    if (identity != "tenon.Connection") return handle.build();
    tn_connection& connection = **static_cast<tn_connection* const*>(place.data);
    if (connection.target)
        handle.add("connection", tn_value_uint(add_connection(connection)));
    else
        replaced_.insert(&connection);
    return handle.build();
}

// Returns one value for each route of the plan, which has one for each item that is not fresh.
OwnedValue SnapshotWriter::read_items(const Lineage& lineage, const Layout* layout, void* state,
                                      const std::set<std::size_t>& unwanted,
                                      const std::string& owner) {
    std::vector<OwnedValue> values;
    for (const StateItem& each : state_items(lineage)) {
        const ItemAccess item(each, layout);
        const std::string& name = text_of(each.name());
        if (each.is(TN_MEMBER_FRESH)) {
            if (each.member->fresh) check_joined(item.fresh(state), owner + name);
        } else if (unwanted.contains(values.size())) {
            values.emplace_back();
        } else {
            try {
                list_objects_in(values.emplace_back(read_item(item, state)).get());
            } catch (const Failure& failure) {
                fail(failure.error().code, "cannot copy {}{}: {}; or use TENON_FRESH({})", owner,
                     name, failure.what(), name);
            }
        }
    }
    return list_value(values);
}

void SnapshotWriter::read_state(Object& object) {
    const Entry entry(push_frame(object.gate, &object));
    const Class& of = Class::of(object);
    const Layout& layout = of.layout();
    tn_saved saved;
    run_save_hooks(entry, layout, object.state, saved);
    MapBuilder saved_values;
    for (auto& [name, value] : saved.values) saved_values.add(name, std::move(value));
    MapBuilder arguments;
    for (const Parameter* each : parameters_of(layout))
        if (std::optional<OwnedValue> value = current_argument(object, layout, each->name))
            arguments.add(text_of(each->name), *std::move(value));
    const OwnedValue extras =
        MapBuilder().add("saved", saved_values.build()).add("arguments", arguments.build()).build();
    explain([&] { return "a saved value or an argument of a " + of.name; },
            [&] { list_objects_in(extras.get()); });

    KeptObjects& kept = runtime_.get<KeptObjects>();
    MapBuilder state;
    state.add("plugin", of.type.plugin)
        .add("items", read_items(lineage_of(layout), &layout, object.state,
                                 *instructions_.unwanted(of.type.plugin, of.name), of.name + '.'))
        .add("extras", extras.get())
        .add("number", tn_value_uint(creation_number(object)))
        .add_if_set("stopped", is_stopped_by_host(object))
        .add_if_set("singleton", layout.definition().is_singleton &&
                                     kept.existing_singleton(of.type).handle() == &object)
        .add_if_set("auto_deleted", kept.is_auto_deleted(of.type, object));
    objects_[list(object)].state = std::move(state);
}

void SnapshotWriter::describe_dispatch_object(Object& object, MapBuilder& out) {
    const Dispatchable& state = from<Dispatchable>(&object);
    const Queue* const queue = try_from<Queue>(&object);
    out.add("priority", tn_value_int(state.priority()))
        .add_if_set("inactive", state.is_inactive())
        .add("suspensions", tn_value_uint(state.suspensions() - held_suspensions(object)));
    if (queue)
        out.add("label", std::string_view(queue->label()))
            .add_if_set("main", queue->is_main())
            .add_if_set("global", queue->is_global())
            .add_if_set("concurrent", !queue->is_serial());
    Source* const source = try_from<Source>(&object);
    if (!source) return;
    const Source::Facts facts = source->facts().value_or(Source::Facts());
    out.add("label", facts.label)
        .add("kind", tn_value_uint(facts.kind))
        .add("pending", tn_value_uint(facts.pending))
        .add("next", nanoseconds_value(facts.schedule.first.time_since_epoch()))
        .add("interval", nanoseconds_value(facts.schedule.second))
        .add_if_set("cancelled", source->is_cancelled())
        .add_if_set("delayed_call", source->is_delayed_call());
    if (const Handler* const handler = facts.method.get())
        out.add("target", handler->hold_object())
            .add("method", text_of(handler->method()))
            .add("origin", handler->origin().method != 0 ? text_of(handler->origin().method) : "")
            .add_if_set("from_start", handler->origin().is_start);
}

// Returns how many of the object's suspensions the reload itself has made.
std::uint32_t SnapshotWriter::held_suspensions(tn_object& object) const noexcept {
    const Queue* const queue = try_from<Queue>(&object);
    return queue && held_.has_suspended(*queue) ? 1 : 0;
}

// A suspension that a stop hook has made ends when the objects start. Any other may belong to a C++
// Suspension, which stays in this process, and then nothing could ever end it.
void SnapshotWriter::check_suspensions(const SuspensionLog& log) const {
    for (const Listed& each : objects_) {
        tn_object& object = *each.object.handle();
        if (const Dispatchable* const state = try_from<Dispatchable>(&object);
            state && log.older(state, state->suspensions()) > held_suspensions(object))
            fail(TN_WRONG_STATE,
                 "the {} is suspended, and a suspension cannot go to another process; resume it "
                 "first, or in a stop hook",
                 state->name());
    }
}

// The timers that the stop hooks have ended come first, as they do in Source::Handover.
std::vector<OwnedValue> SnapshotWriter::phases_of(const Object& object) {
    std::vector<OwnedValue> all;
    const auto add = [&](const Source::Phase& phase) {
        all.push_back(MapBuilder()
                          .add("method", text_of(phase.method))
                          .add("subject", tn_value_uint(phase.subject))
                          .add("next", nanoseconds_value(phase.schedule.first.time_since_epoch()))
                          .add("interval", nanoseconds_value(phase.schedule.second))
                          .build());
    };
    if (const auto ended = ended_phases_.find(&object); ended != ended_phases_.end())
        std::ranges::for_each(ended->second, add);
    std::ranges::for_each(Source::phases_of(object), add);
    return all;
}

// Returns the object's children, links and added properties, in the order in which they were added.
std::vector<OwnedValue> SnapshotWriter::members_of(const Object& object) {
    std::vector<std::pair<std::string, Node::Member>> copies;
    if (const Node* const node = find_attachment<Node>(object)) {
        const Lock lock(tree_mutex);
        for (const auto& [name, member] : node->members) {
            Node::Member& copy = copies.emplace_back(name, member.clone()).second;
            copy.order = member.order;
            copy.is_declared = member.is_declared;
            copy.description = member.description;
            if (member.target && !copy.value.handle())
                copy.value = strong_reference(member.target->table);
        }
    }
    std::ranges::sort(copies, {}, [](const auto& each) { return each.second.order; });
    std::vector<OwnedValue> members;
    for (const auto& [name, member] : copies) {
        const bool is_property = member.kind == TN_MEMBER_PROPERTY;
        members.push_back(MapBuilder()
                              .add("name", name)
                              .add("kind", tn_value_uint(member.kind))
                              .add("type", !member.shape ? std::string()
                                           : is_property ? member.shape->name
                                                         : member.shape->subject)
                              .add("description", member.description)
                              .add("value", member.value.get())
                              .add("getter", member.getter.get())
                              .add("setter", member.setter.get())
                              .add_if_set("declared", member.is_declared)
                              .build());
        explain([&, &title = name] { return Class::of(object).name + '.' + title; },
                [&] { list_objects_in(members.back().get()); });
    }
    return members;
}

std::size_t SnapshotWriter::add_connection(tn_connection& connection) {
    const auto [entry, is_new] = connection_indices_.try_emplace(&connection, connections_.size());
    if (is_new) connections_.emplace_back(&connection);
    return entry->second;
}

// Another process renews its own subscriptions.
void SnapshotWriter::add_connections_of(const Object& object) {
    if (Handlers* const handlers = find_attachment<Handlers>(object))
        for (const SharedPtr<tn_connection>& each : handlers->connections())
            if (!each->is_subscription && !replaced_.contains(each.get())) add_connection(*each);
    if (ConnectedMethods* const methods = find_attachment<ConnectedMethods>(object))
        for (const SharedPtr<tn_connection>& each : methods->callers())
            if (each->is_connected()) add_connection(*each);
}

OwnedValue SnapshotWriter::describe(std::size_t index) {
    Object& object = Object::from(objects_[index].object.handle());
    MapBuilder out = std::move(objects_[index].state);
    out.add("type", Class::of(object).name);
    // Nothing refers to a delayed call, so it needs no proxies, which would cost round trips.
    if (const Source* const source = try_from<Source>(&object);
        !source || !source->is_delayed_call())
        out.add("object", object_value(&object));
    std::vector<OwnedValue> deferred;
    for (const std::string& each : deferred_notifications(object))
        deferred.push_back(OwnedValue::string(each));
    out.add_unless_empty("members", members_of(object))
        .add_unless_empty("phases", phases_of(object))
        .add_unless_empty("subscriptions", subscriptions_to(object))
        .add_unless_empty("notifications", deferred);
    const bool is_dispatch_object = try_from<Dispatchable>(&object) != nullptr;
    if (is_dispatch_object) describe_dispatch_object(object, out);
    if (const ExternalRef<Queue> queue = queue_of(object);
        &queue->header() != &object &&
        (!queue->is_global() || queue->priority() != TN_PRIORITY_NORMAL)) {
        list(queue->header());
        out.add("queue", object_value(&queue->header()));
    }
    for (const ExternalRef<Source>& each : Source::delayed_calls_of(object)) list(each->header());
    add_connections_of(object);
    return out.build();
}

OwnedValue SnapshotWriter::finish(const Source::Handover& handover,
                                  const SuspensionLog& suspensions,
                                  const std::vector<OwnedValue>& changes) {
    ended_phases_ = handover.ended_phases();
    MapBuilder statics;
    for (const tn_plugin* plugin : loaded_plugins(runtime_))
        if (const std::set<std::size_t>* const unwanted =
                instructions_.unwanted(plugin->name, "")) {
            Lineage lists;
            for (const auto& each : plugin->current()->statics()) lists.push_back(each.get());
            statics.add(plugin->name,
                        read_items(lists, nullptr, nullptr, *unwanted, "the static "));
        }
    const OwnedValue root = runtime_.get<Root>().object();
    objects_[list(*root.handle())].state.add_if_set("root", true);

    // Describing an object or a connection may list further objects.
    std::vector<OwnedValue> objects;
    std::vector<OwnedValue> connections;
    while (objects.size() < objects_.size() || connections.size() < connections_.size()) {
        if (objects.size() < objects_.size()) {
            objects.push_back(describe(objects.size()));
            continue;
        }
        const tn_connection& each = *connections_[connections.size()];
        connections.push_back(MapBuilder()
                                  .add("emitter", strong_reference(*each.emitter))
                                  .add("number", tn_value_uint(each.number))
                                  .add("signal", text_of(each.signal))
                                  .add("detail", each.detail != 0 ? text_of(each.detail) : "")
                                  .add("handler", each.target
                                                      ? strong_reference(each.target->table)
                                                      : OwnedValue::copy(each.function.get()))
                                  .add("method", each.target ? text_of(each.method) : "")
                                  .add("queue", each.queue.get())
                                  .add("blocks", tn_value_uint(each.state % tn_connection::special))
                                  .add_if_set("after", each.after)
                                  .add_if_set("queued", each.queued)
                                  .add_if_set("from_start", each.start_run != 0)
                                  .build());
        list_objects_in(each.queue.get());
    }
    check_suspensions(suspensions);
    std::vector<OwnedValue> descriptors;
    for (const int each : descriptors_of_plugins()) descriptors.emplace_back(tn_value_int(each));
    return MapBuilder()
        .add_unless_empty("descriptors", descriptors)
        .add_unless_empty("changes", changes)
        .add("survey", take_survey(runtime_))
        .add("statics", statics.build())
        .add_unless_empty("objects", objects)
        .add_unless_empty("connections", connections)
        .build();
}

void SnapshotWriter::retire() noexcept {
    for (const SharedPtr<tn_connection>& each : connections_) tn_connection_disconnect(each.get());
    for (const Listed& each : objects_) {
        tn_object& object = *each.object.handle();
        if (Source* const timer = try_from<Source>(&object)) timer->cancel();
        runtime_.get<KeptObjects>().release(object);
    }
}

} // namespace tenon::core
