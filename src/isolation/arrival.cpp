#include "isolation/arrival.hpp"

#include <algorithm>
#include <numeric>

#include <tenon/group.h>
#include <tenon/property.h>
#include <tenon/tree.h>

#include "convert/convert.hpp"
#include "dispatch/object_queue.hpp"
#include "function/error_handler.hpp"
#include "function/pending_work.hpp"
#include "isolation/open_descriptors.hpp"
#include "isolation/snapshot_writer.hpp"
#include "object/arguments.hpp"
#include "object/create.hpp"
#include "object/kept.hpp"
#include "object/start_stop.hpp"
#include "plugin/file_protection.hpp"
#include "reload/summary.hpp"
#include "signal/handlers.hpp"
#include "signal/notify.hpp"
#include "tree/node.hpp"
#include "tree/root.hpp"
#include "tree/tree.hpp"
#include "type/current_class.hpp"

namespace tenon::core {
namespace {

// Calls a function of the C API that gives an object, and returns that object.
template <class Function, class... Args> OwnedValue made_by(Function function, Args... args) {
    tn_object* made = nullptr;
    call_api(function, args..., &made);
    return OwnedValue::adopt(made);
}

bool is_handle_item(const StateItem& item) noexcept {
    return item.member && item.shape() && item.shape()->form == Shape::Form::Handle;
}

tn_value item_at(std::span<const tn_value> items, std::size_t index) {
    if (index >= items.size())
        fail(TN_FAILED, "the old process has sent fewer values than its manifest lists");
    return items[index];
}

// Gives a link the target that it had. The link is not being changed, so its check does not run,
// and nobody is notified.
void put_link_back(Object& object, const std::string& name, tn_value target) {
    const Entry entry(object);
    const Members::BoundProperty* const declared =
        layout_of(entry).members.property(find_quark(name));
    Node& node = attachment<Node>(object);
    Node::Member link;
    if (declared) {
        link.kind = declared->property->kind;
        link.shape = declared->property->shape;
    } else if (const Lock lock(tree_mutex); const Node::Member* const added = node.find(name)) {
        link.kind = added->kind;
        link.shape = added->shape;
    }
    if (link.kind != TN_MEMBER_LINK && link.kind != TN_MEMBER_WEAK_LINK)
        fail(TN_MISMATCH, "the link {}.{} is set, and the new code has no such link",
             Class::of(object).name, name);
    OwnedValue checked_target =
        explain([&] { return fmt::format("cannot keep {}.{}", Class::of(object).name, name); },
                [&] { return convert(target, *link.shape); });
    link.target = SharedPtr(&attachment<Node>(live_instance(checked_target.handle())));
    if (link.kind == TN_MEMBER_LINK) link.value = std::move(checked_target);

    const Lock lock(tree_mutex);
    Node::Member* member = node.find(name);
    if (!member) member = &node.add_declared(name);
    member->kind = link.kind;
    member->shape = link.shape;
    std::swap(member->value, link.value);
    std::swap(member->target, link.target);
}

} // namespace

bool is_plugins_object(tn_value entry) noexcept {
    return tn_value_kind(value_in(entry, "plugin")) == TN_KIND_STRING;
}

std::vector<std::size_t> by_number(std::span<const tn_value> entries) {
    std::vector<std::size_t> order(entries.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) {
        return std::pair(value_in(entries[i], "number").as.u, i);
    });
    return order;
}

Watch::Schedule schedule_in(tn_value entry) noexcept {
    return {Clock::time_point(std::chrono::nanoseconds(value_in(entry, "next").as.i)),
            std::chrono::nanoseconds(value_in(entry, "interval").as.i)};
}

NewProcess::NewProcess(tn_plugin& isolated, tn_value snapshot)
    : runtime_(isolated.runtime), snapshot_(OwnedValue::copy(snapshot)),
      survey_(runtime_, isolated, value_in(snapshot, "survey")) {
    for (const tn_value each : list_in(snapshot_.get(), "objects")) {
        if (const tn_object* const old = handle_in(each, "object"))
            indices_.emplace(old, objects_.size());
        objects_.push_back({each});
    }
    for (const auto& [plugin, plan] : survey_.statics)
        statics_.try_emplace(plugin, plan, no_old_code_);
    write_statics(false);
    if (const SharedPtr<Generation> code = isolated.current(); !code->is_set_up())
        isolated.generations.set_up(*code);

    for (auto& [plugin, each] : statics_) each.note_values();
    for (const std::size_t each : by_number(list_in(snapshot_.get(), "objects")))
        make(objects_[each]);
    for (const auto& [plugin, each] : statics_) each.restore_values();
    write_statics(true);
    for (const tn_value each : list_in(snapshot_.get(), "descriptors"))
        descriptors_.there.insert(static_cast<int>(each.as.i));
    if (!descriptors_.there.empty()) {
        descriptors_.here = descriptors_of_plugins();
        for (const auto& [plugin, each] : statics_) each.check_descriptors(descriptors_);
    }
    for (Arriving& each : objects_) copy_items(each);
    for (const Arriving& each : objects_) add_members(each);
    connect();
    give_connections();
    restore_objects();
    check_handles();
    constructors_calls_.clear();
}

// The init hook runs before any object is built, so a static that holds one gets its value later.
void NewProcess::write_statics(bool with_objects) {
    for (const auto& [plugin, move] : statics_) {
        const std::span<const tn_value> values =
            list_in(value_in(snapshot_.get(), "statics"), plugin.c_str());
        for (std::size_t i = 0; i < values.size(); ++i)
            if (!is_handle_item(move.plan().routes.at(i).from) &&
                has_arriving_object(values[i]) == with_objects)
                move.write(i, translate(values[i]).get());
    }
}

bool NewProcess::has_arriving_object(tn_value value) const {
    if (has_items(value))
        return std::ranges::any_of(items_of(value),
                                   [this](tn_value each) { return has_arriving_object(each); });
    return is_handle(value) && indices_.contains(value.as.object);
}

// Returns a copy of the value, with the new objects in place of the proxies for the old ones. It
// makes those objects if need be. Two constructors that need each other's object cannot both have
// it, so one gets the proxy, which reaches the same object by way of the host.
OwnedValue NewProcess::translate(tn_value value) {
    if (!has_arriving_object(value)) return OwnedValue::copy(value);
    if (is_handle(value)) {
        Arriving& arriving = objects_[indices_.at(value.as.object)];
        make(arriving);
        return OwnedValue::copy(arriving.made.handle() ? arriving.made.get() : value);
    }
    std::vector<OwnedValue> items;
    for (const tn_value each : items_of(value)) items.push_back(translate(each));
    value.tag &= ~TN_VALUE_OWNED;
    value.as.data = items.data();
    return OwnedValue::copy(value);
}

tn_object* NewProcess::translate_handle(tn_value entry, const char* key) {
    const tn_value value = value_in(entry, key);
    return is_handle(value) ? translated_.emplace_back(translate(value)).handle() : nullptr;
}

void NewProcess::make(Arriving& arriving) {
    if (std::exchange(arriving.is_being_made, true)) return;
    const tn_value entry = arriving.entry;
    const std::string type = text_in(entry, "type");
    if (is_plugins_object(entry))
        arriving.made = make_object(entry);
    else if (type == TN_TYPE_QUEUE)
        arriving.made = make_queue(entry);
    else if (type == TN_TYPE_SOURCE)
        arriving.made = make_source(entry);
    else if (type == TN_TYPE_GROUP)
        arriving.made = made_by(tn_group_new, &runtime_);
    else if (flag_in(entry, "root"))
        arriving.made = runtime_.get<Root>().object();
    else
        arriving.made =
            made_by(tn_type_create_stopped, tn_runtime_try_type(&runtime_, TN_TYPE_OBJECT));
    if (tn_object* const queue = translate_handle(entry, "queue"))
        call_api(tn_object_set_queue, arriving.made.handle(), queue);
}

const Survey::MovingType& NewProcess::type_of(tn_value entry) const {
    const auto found = survey_.types.find({text_in(entry, "plugin"), text_in(entry, "type")});
    if (found == survey_.types.end())
        fail(TN_WRONG_STATE, "the new code cannot take a {} over", text_in(entry, "type"));
    return found->second;
}

// The object's post-init hooks do not run, just as in a reload within one process.
OwnedValue NewProcess::make_object(tn_value entry) {
    const Survey::MovingType& moving = type_of(entry);
    KeptObjects& kept = runtime_.get<KeptObjects>();
    const bool is_singleton = flag_in(entry, "singleton");
    // The init hook may have asked for the singleton already.
    OwnedValue object = is_singleton ? kept.existing_singleton(*moving.type) : OwnedValue();
    const auto old_value = [&](tn_quark name) -> std::optional<OwnedValue> {
        const std::string& text = text_of(name);
        tn_value found{};
        if (tn_value_field(value_in(value_in(entry, "extras"), "arguments"), text.c_str(), &found))
            return translate(found);
        const std::vector<StatePlan::Route>& routes = moving.plan.routes;
        for (std::size_t i = 0; i < routes.size(); ++i)
            if (routes[i].from.is_called(name) || routes[i].from.is_called(find_quark(text + '_')))
                return translate(item_at(list_in(entry, "items"), i));
        return std::nullopt;
    };
    if (!object.handle()) {
        const Entry creating(enter_class(*moving.type));
        const NamedValues arguments =
            explain([&] { return "cannot create the new state of a " + moving.type->name; },
                    [&] { return arguments_for_new_state(layout_of(creating), old_value); });
        const FileProtection files(creating.frame(), layout_of(creating).owner());
        try {
            object = OwnedValue::adopt(&construct_object(creating, arguments));
        } catch (const Failure&) {
            files.check_constructor(moving.type->name);
            throw;
        }
        files.check_constructor(moving.type->name);
    }
    call_api(tn_object_stop, object.handle());
    if (is_singleton || flag_in(entry, "auto_deleted"))
        kept.keep(*moving.type, *object.handle(), is_singleton);
    return object;
}

OwnedValue NewProcess::make_queue(tn_value entry) {
    const auto priority = static_cast<std::int32_t>(value_in(entry, "priority").as.i);
    if (flag_in(entry, "main")) return made_by(tn_runtime_main_queue, &runtime_);
    if (flag_in(entry, "global")) return made_by(tn_runtime_global_queue, &runtime_, priority);
    const std::string label = text_in(entry, "label");
    const tn_queue_desc desc{sizeof desc, label.c_str(),
                             (flag_in(entry, "concurrent") ? TN_QUEUE_CONCURRENT : 0) |
                                 (flag_in(entry, "inactive") ? TN_QUEUE_INACTIVE : 0),
                             priority};
    OwnedValue queue = made_by(tn_queue_new, &runtime_, &desc);
    tn_dispatch_forgive(queue.handle());
    return queue;
}

// Both processes read the same monotonic clock, so a timer keeps its phase.
OwnedValue NewProcess::make_source(tn_value entry) {
    const std::string label = text_in(entry, "label");
    const Clock::time_point next = schedule_in(entry).first;
    const std::int64_t delay =
        next == never ? TN_FOREVER : std::chrono::nanoseconds(next - Clock::now()).count();
    const tn_source_desc desc{sizeof desc,
                              static_cast<tn_source_kind>(value_in(entry, "kind").as.u),
                              label.c_str(),
                              0,
                              nullptr,
                              delay,
                              value_in(entry, "interval").as.i};
    const OwnedValue pool = made_by(tn_runtime_global_queue, &runtime_, TN_PRIORITY_NORMAL);
    tn_object* const queue = translate_handle(entry, "queue");
    OwnedValue made = made_by(tn_source_new, queue ? queue : pool.handle(), &desc);
    Source& source = from<Source>(made.handle());
    source.allow_early_release();
    if (flag_in(entry, "cancelled")) source.cancel();
    if (const std::uint64_t pending = value_in(entry, "pending").as.u; pending != 0)
        source.merge(pending);
    tn_object* const target = translate_handle(entry, "target");
    if (!target) return made;

    const std::string method = text_in(entry, "method");
    const auto handler = std::make_shared<Handler>(
        tn_method_desc{sizeof(tn_method_desc), target, method.c_str(), nullptr});
    const std::string origin = text_in(entry, "origin");
    if (!origin.empty()) handler->set_origin(intern(origin), flag_in(entry, "from_start"));
    if (flag_in(entry, "delayed_call")) {
        if (!origin.empty() && !handler->origin().is_start)
            cancel_constructors_calls(*target, handler->origin().method);
        source.keep_until_delivery();
    }
    source.set_method(handler);
    return made;
}

// The new constructor must not double a chain of calls that the old one has begun. The calls that
// have been carried over are not active yet, which tells them from the constructor's.
void NewProcess::cancel_constructors_calls(tn_object& target, tn_quark origin) {
    const auto [entry, is_new] = constructors_calls_.try_emplace(&target);
    if (is_new) entry->second = Source::delayed_calls_of(Object::from(&target));
    std::erase_if(entry->second, [&](const ExternalRef<Source>& each) {
        const std::optional<Source::Facts> facts = each->facts();
        if (each->is_inactive() || !facts || !facts->method) return true;
        if (facts->method->origin().method != origin) return false;
        each->cancel();
        return true;
    });
}

void NewProcess::copy_items(Arriving& arriving) {
    if (!is_plugins_object(arriving.entry)) return;
    const Survey::MovingType& moving = type_of(arriving.entry);
    Object& object = Object::from(arriving.made.handle());
    const auto [found, is_new] =
        carriers_.try_emplace(moving.type, moving.plan, nullptr, no_old_code_);
    StateCarrier& carrier = found->second;
    if (is_new) carrier.set_destination(Class::of(object).layout(), false);

    StateCarrier::Parcel parcel;
    const std::span<const tn_value> items = list_in(arriving.entry, "items");
    for (std::size_t i = 0; i < moving.plan.routes.size(); ++i) {
        const StateItem& from = moving.plan.routes[i].from;
        parcel.items[StateCarrier::Parcel::key_of(from)] =
            is_handle_item(from) ? OwnedValue() : translate(item_at(items, i));
    }
    const std::span<const tn_value> saved = list_in(value_in(arriving.entry, "extras"), "saved");
    for (std::size_t i = 0; i + 1 < saved.size(); i += 2)
        parcel.saved.values[std::string(text_of(saved[i]))] = translate(saved[i + 1]);
    if (!descriptors_.there.empty()) carrier.check_descriptors(object.state, parcel, descriptors_);
    arriving.unfinished.emplace(carrier.begin_carrying(object, std::move(parcel)));
}

void NewProcess::add_members(const Arriving& arriving) {
    tn_object* const object = arriving.made.handle();
    for (const tn_value each : list_in(arriving.entry, "members")) {
        const std::string name = text_in(each, "name");
        const std::string type = text_in(each, "type");
        const std::string description = text_in(each, "description");
        const OwnedValue value = translate(value_in(each, "value"));
        const std::uint64_t kind = value_in(each, "kind").as.u;
        // The init hook may have put something of the same name under the root.
        if (flag_in(arriving.entry, "root")) tn_object_remove(object, name.c_str(), nullptr);
        if (kind == TN_MEMBER_CHILD) {
            unparent_here(Object::from(value.handle()));
            call_api(tn_object_add_child, object, name.c_str(), value.handle(), nullptr);
        } else if (kind == TN_MEMBER_PROPERTY) {
            const tn_property_desc desc{sizeof desc,
                                        name.c_str(),
                                        type.c_str(),
                                        description.c_str(),
                                        value.get(),
                                        handle_in(each, "getter"),
                                        handle_in(each, "setter")};
            call_api(tn_object_add_property, object, &desc);
        } else {
            const tn_link_desc desc{sizeof desc, name.c_str(), type.c_str(),
                                    kind == TN_MEMBER_WEAK_LINK, handle_in(each, "setter")};
            if (!flag_in(each, "declared")) call_api(tn_object_add_link, object, &desc, nullptr);
            if (value.handle()) put_link_back(Object::from(object), name, value.get());
        }
    }
}

void NewProcess::connect() {
    const std::span<const tn_value> entries = list_in(snapshot_.get(), "connections");
    connections_.resize(entries.size());
    for (const std::size_t index : by_number(entries)) {
        const tn_value each = entries[index];
        tn_object* const emitter = translate_handle(each, "emitter");
        tn_object* const handler = translate_handle(each, "handler");
        if (!emitter || !handler) continue;
        const std::string signal = text_in(each, "signal");
        const std::string detail = text_in(each, "detail");
        const std::string method = text_in(each, "method");
        const tn_connection_desc desc{sizeof desc,
                                      signal.c_str(),
                                      detail.c_str(),
                                      (flag_in(each, "after") ? TN_CONNECT_AFTER : 0) |
                                          (flag_in(each, "queued") ? TN_CONNECT_QUEUED : 0),
                                      handler,
                                      method.empty() ? nullptr : method.c_str(),
                                      translate_handle(each, "queue")};
        tn_connection* made = nullptr;
        call_api(tn_object_connect, emitter, &desc, &made);
        connections_[index] = SharedPtr(made);
        tn_connection_release(made);
        if (flag_in(each, "from_start")) made->start_run = UINT32_MAX;
        for (std::uint64_t i = value_in(each, "blocks").as.u; i > 0; --i) tn_connection_block(made);
    }
}

// Calls `visit` for each carried member or static that is a C++ handle. It gets the plan, the old
// item, the old process's description of the handle, and the new handle's place.
template <class Visit> void NewProcess::visit_handles(Visit visit) const {
    const auto visit_items = [&](const StatePlan& plan, std::span<const tn_value> items,
                                 const Layout* layout, void* state) {
        for (std::size_t i = 0; i < plan.routes.size(); ++i)
            if (const StatePlan::Route& route = plan.routes[i];
                is_handle_item(route.from) && route.fate == StatePlan::Fate::Same && route.to)
                visit(plan, route.from, item_at(items, i),
                      ItemAccess(*route.to, layout).place(state));
    };
    for (const auto& [plugin, plan] : survey_.statics)
        if (const auto items = list_in(value_in(snapshot_.get(), "statics"), plugin.c_str());
            !items.empty())
            visit_items(plan, items, nullptr, nullptr);
    for (const Arriving& each : objects_)
        if (const tn_object& object = *each.made.handle(); is_plugins_object(each.entry))
            visit_items(type_of(each.entry).plan, list_in(each.entry, "items"),
                        &Class::of(object).layout(), object.state);
}

// A member or a static that is a Connection gets the connection that has been made again.
void NewProcess::give_connections() const {
    visit_handles([&](const StatePlan&, const StateItem&, tn_value old, const Place& place) {
        const tn_value index = value_in(old, "connection");
        if (tn_value_kind(index) != TN_KIND_UINT) return;
        tn_connection* connection = connections_.at(index.as.u).get();
        check_native(place.native->unpack(place.data, static_cast<void*>(&connection)));
        tn_connection_let_go(connection);
    });
}

// Any other handle keeps the value that the new code has given it, which must mean the same as the
// old one.
void NewProcess::check_handles() const {
    visit_handles(
        [](const StatePlan& plan, const StateItem& item, tn_value old, const Place& place) {
            const std::string identity = text_in(old, "identity");
            if (tn_value_kind(value_in(old, "connection")) != TN_KIND_UINT && !identity.empty() &&
                identity != identity_of_handle(place))
                fail(TN_WRONG_STATE,
                     "{} holds a {} that works only in the old process; give it its value in the "
                     "constructor or the init hook, or clear it in a stop hook and set it in a "
                     "start hook",
                     plan.title_of(item), place.shape->subject);
        });
}

// The host has subscribed after the plugin's own connections were made again. This gives each
// handler the place that it had in the old process. Connections that are new come last.
void NewProcess::order_connections() const {
    std::map<const tn_connection*, std::uint64_t> old_numbers;
    const std::span<const tn_value> entries = list_in(snapshot_.get(), "connections");
    for (std::size_t i = 0; i < entries.size(); ++i)
        old_numbers[connections_[i].get()] = value_in(entries[i], "number").as.u;
    for (const Arriving& arriving : objects_) {
        std::multimap<std::pair<tn_quark, tn_quark>, std::uint64_t> subscribed;
        for (const tn_value each : list_in(arriving.entry, "subscriptions")) {
            const std::string detail = text_in(each, "detail");
            subscribed.emplace(
                std::pair(intern(text_in(each, "signal")), detail.empty() ? 0 : intern(detail)),
                value_in(each, "number").as.u);
        }
        Handlers* const handlers = find_attachment<Handlers>(*arriving.made.handle());
        if (!handlers || subscribed.empty()) continue;
        std::vector<SharedPtr<tn_connection>> all = handlers->connections();
        for (const SharedPtr<tn_connection>& each : all) {
            const auto [first, end] = subscribed.equal_range({each->signal, each->detail});
            const bool is_renewed = each->is_subscription && first != end;
            old_numbers.try_emplace(each.get(), is_renewed ? first->second : UINT64_MAX);
            if (is_renewed) subscribed.erase(first);
        }
        std::ranges::sort(all, {}, [&](const SharedPtr<tn_connection>& each) {
            return std::pair(old_numbers.at(each.get()), each->number);
        });
        handlers->reorder(all);
    }
}

std::vector<tn_object*> NewProcess::objects() const {
    std::vector<tn_object*> all;
    all.reserve(objects_.size());
    for (const Arriving& each : objects_) all.push_back(each.made.handle());
    return all;
}

OwnedValue NewProcess::outcome() const {
    std::vector<OwnedValue> changes;
    for (const tn_value each : list_in(snapshot_.get(), "changes"))
        changes.push_back(OwnedValue::copy(each));
    const auto add_changes = [&](const StatePlan& plan) {
        for (const Remark& each : summarise(plan))
            changes.push_back(OwnedValue::string(fmt::format("{}: {}", plan.name, each.text)));
    };
    for (const auto& [plugin, plan] : survey_.statics) add_changes(plan);
    for (const auto& [name, moving] : survey_.types)
        if (moving.has_objects) add_changes(moving.plan);
    std::vector<OwnedValue> made;
    made.reserve(objects_.size());
    for (const Arriving& each : objects_)
        made.push_back(handle_in(each.entry, "object") ? OwnedValue::copy(each.made.get())
                                                       : OwnedValue());
    return MapBuilder()
        .add_unless_empty("objects", made)
        .add_unless_empty("changes", changes)
        .build();
}

} // namespace tenon::core
