#include "isolation/child.hpp"

#include <algorithm>

#include <tenon/property.h>
#include <tenon/source.h>
#include <tenon/state.h>

#include "dispatch/dispatcher.hpp"
#include "dispatch/object_queue.hpp"
#include "function/error_handler.hpp"
#include "isolation/departure.hpp"
#include "object/create.hpp"
#include "object/kept.hpp"
#include "signal/connection.hpp"
#include "tree/elsewhere.hpp"
#include "tree/path.hpp"
#include "tree/root.hpp"
#include "tree/tree.hpp"
#include "type/current_class.hpp"
#include "type/registry.hpp"

namespace tenon::core {
namespace {

// Sets Root::is_loading while it exists.
class LoadingInChild {
public:
    explicit LoadingInChild(tn_runtime& runtime) noexcept : root_(runtime.get<Root>()) {
        root_.is_loading = true;
    }
    LoadingInChild(const LoadingInChild&) = delete;
    LoadingInChild& operator=(const LoadingInChild&) = delete;
    ~LoadingInChild() { root_.is_loading = false; }

private:
    Root& root_;
};

// Serves a request that the host has made with ask_other().
OwnedValue serve_tree_in_child(Object& object, std::string_view request, const std::string& name) {
    if (request == "tree.node") return describe_node(object);
    if (request == "tree.starts") {
        std::vector<OwnedValue> objects = objects_with_step(*Class::of(object).runtime, name);
        // An object that a reload has taken to another process can no longer be entered.
        std::erase_if(objects, [](const OwnedValue& each) {
            return guard(nullptr, [&] { const Entry entry(*each.handle()); }) != TN_OK;
        });
        return MapBuilder().add_unless_empty("objects", objects).build();
    }
    if (request == "tree.unparent")
        unparent_here(object);
    else if (request == "tree.remove")
        call_api(tn_object_remove, &object, name.c_str());
    else
        fail(TN_INVALID_ARGUMENT, "a child process cannot {:.60}", request);
    return {};
}

// An object of a built-in type moves if its parent does, or if any other object that moves has it.
bool stay_together(const tn_object& parent, const tn_object& child, const Instructions& plan) {
    if (is_proxy(parent) || is_proxy(child)) return false;
    const Class& above = Class::of(parent);
    const Class& below = Class::of(child);
    if (below.type.plugin.empty()) return above.type.plugin.empty() || plan.moves(above);
    return !above.type.plugin.empty() && plan.moves(above) == plan.moves(below);
}

// Gives the host each edge whose ends a reload may leave in different processes. The tree looks the
// same afterwards, so nothing has to be undone if the reload is refused.
void hand_over_split_edges(const tn_runtime& runtime, const Instructions& plan) {
    for (const OwnedValue& each : objects_with_step(runtime, "..")) {
        Object& child = Object::from(each.handle());
        const Node& node = attachment<Node>(child);
        OwnedValue parent;
        std::string name;
        {
            const Lock lock(tree_mutex);
            if (!node.parent) continue;
            parent = strong_reference(node.parent->table);
            name = node.name;
        }
        if (!parent.handle() || stay_together(*parent.handle(), child, plan)) continue;
        share_node(Object::from(parent.handle()));
        share_node(child);
        ask_other(*parent.handle(), "tree.attach", name, each.get());
        detach_child(child);
    }
}

} // namespace

void Child::open(bridge::SharedChannel host) {
    HostProcess& process = runtime.get<HostProcess>();
    process.channel = std::move(host);
    runtime.get<ErrorHandler>().set(make_dynamic_function(
        Owner::hosts(), Shape::parse("void(u32,str)"),
        [&process](bridge::Values error) { return process.ask("report", {error[0], error[1]}); }));
}

void Child::close() noexcept {
    arriving_.reset();
    if (main_queue_watch_.handle()) tn_source_cancel(main_queue_watch_.handle(), nullptr);
}

tn_plugin& Child::plugin() const {
    if (!plugin_) fail(TN_WRONG_STATE, "the child process has not loaded its plugin");
    return *plugin_;
}

OwnedValue Child::serve(tn_object* object, const bridge::Request& request) {
    const std::string_view name = request.name;
    const tn_value argument = request.arguments.empty() ? tn_value_none() : request.arguments[0];
    if (name == "answer") return {};
    if (name == "create") return create(argument);
    if (name == "load" || name == "arrive") {
        const LoadingInChild loading(runtime);
        return name == "load" ? load(argument) : arrive(argument);
    }
    if (name.starts_with("tree.") && tn_value_kind(argument) == TN_KIND_STRING)
        return serve_tree_in_child(live_instance(object), name, std::string(text_of(argument)));
    if (name == "survey") return take_survey(runtime);
    if (name == "plan") return Survey(runtime, plugin(), argument).instructions();
    if (name == "leave") hand_over_split_edges(runtime, Instructions(value_in(argument, "plan")));
    if (name == "drain")
        drain_main_queue();
    else if (name == "unparent")
        run_unparent_hooks(live_instance(object));
    else if (name == "set_queue" && tn_value_kind(argument) == TN_KIND_STRING)
        set_queue(live_instance(object), std::string(text_of(argument)));
    else if (name == "wait")
        wait_for_departure(plugin(), argument);
    else if (name == "leave")
        depart(plugin(), argument);
    else if (name == "start" && arriving_)
        std::exchange(arriving_, nullptr)->start();
    else if (name == "unload")
        plugin().unload();
    else
        fail(TN_INVALID_ARGUMENT, "a child process cannot {:.60}", name);
    return {};
}

OwnedValue Child::create(tn_value order) const {
    const tn_type& type =
        runtime.get<Registry>().search(text_in(order, "type"), text_in(order, "plugin"));
    const bool stays_stopped = flag_in(order, "stopped");
    const bool is_singleton = Class::of(Entry(enter_class(type))).definition().is_singleton;
    KeptObjects& kept = runtime.get<KeptObjects>();
    if (tn_value state{}; tn_value_field(order, "state", &state)) {
        if (is_singleton && kept.existing_singleton(type).handle())
            fail(TN_ALREADY_EXISTS, "the new process has made the singleton {} already", type.name);
        const Entry entry(enter_class(type));
        OwnedValue made = OwnedValue::adopt(create_object(entry, &state, stays_stopped));
        if (is_singleton) kept.keep(type, *made.handle(), true);
        return made;
    }
    if (is_singleton) return kept.singleton(type);

    // The order owns its strings, so each ends with a NUL.
    const OwnedValue given = OwnedValue::copy(value_in(order, "settings"));
    const std::span<const tn_value> entries = items_of(given.get());
    std::vector<tn_setting> settings;
    for (std::size_t i = 0; i + 1 < entries.size(); i += 2)
        settings.push_back({text_of(entries[i]).data(), entries[i + 1]});
    tn_object* made = nullptr;
    if (stays_stopped)
        call_api(tn_type_create_stopped_with, &type, settings.data(), settings.size(), &made);
    else
        call_api(tn_type_create, &type, nullptr, settings.data(), settings.size(), &made, nullptr);
    return OwnedValue::adopt(made);
}

void Child::set_queue(tn_object& object, const std::string& label) {
    if (label.empty()) return call_api(tn_object_set_queue, &object, nullptr);
    if (label == "main")
        return call_api(tn_object_set_queue, &object,
                        &runtime.get<Dispatcher>().main_queue()->header());
    const tn_queue_desc desc{sizeof desc, label.c_str(), 0, TN_PRIORITY_NORMAL};
    tn_object* made = nullptr;
    call_api(tn_queue_new, &runtime, &desc, &made);
    const OwnedValue fresh = OwnedValue::adopt(made);
    SharedPtr<SideTable> table(&SideTable::of(Object::from(made)));
    OwnedValue known;
    {
        const Lock lock(mutex_);
        std::erase_if(hosts_queues_, [](const auto& each) { return each.second->is_expired(); });
        SharedPtr<SideTable>& entry = hosts_queues_[label];
        if (entry) known = strong_reference(*entry);
        if (!known.handle()) entry = std::move(table);
    }
    call_api(tn_object_set_queue, &object, known.handle() ? known.handle() : made);
}

// The child's main queue runs only while the host's does, and the host's main thread waits for it.
// So its tasks, and the handlers that they reach in the host, overlap no work of that thread. When
// the queue has work, the child tells the host, and stops watching until the host has drained it.
void Child::watch_main_queue() {
    Dispatcher& dispatcher = runtime.get<Dispatcher>();
    tn_source_desc desc{sizeof desc, TN_SOURCE_READ, "main queue", 0, nullptr, 0, 0};
    call_api(tn_queue_descriptor, &dispatcher.main_queue()->header(), &desc.number);
    tn_object* watch = nullptr;
    call_api(tn_source_new, &dispatcher.global_queue(TN_PRIORITY_HIGH)->header(), &desc, &watch);
    // The source may be suspended when the process ends, and so is never released.
    main_queue_watch_ = OwnedValue::share(TN_KIND_OBJECT, watch);
    const OwnedValue wake = make_dynamic_function(
        Owner::hosts(), Shape::parse("void()"), [this, watch](bridge::Values) {
            call_api(tn_dispatch_suspend, watch);
            guard(nullptr, [&] { runtime.get<HostProcess>().ask("wake", {}); });
            return OwnedValue();
        });
    call_api(tn_source_on_event, watch, wake.handle());
    call_api(tn_dispatch_activate, watch);
}

void Child::drain_main_queue() const {
    tn_queue_drain(&runtime.get<Dispatcher>().main_queue()->header(), 0, nullptr, nullptr);
    Dispatchable& watch = from<Dispatchable>(main_queue_watch_.handle());
    if (watch.suspensions() > 0) watch.resume();
}

OwnedValue Child::arrive(tn_value snapshot) {
    arriving_ = std::make_unique<NewProcess>(plugin(), snapshot);
    for (tn_object* each : arriving_->objects())
        if (const std::string label = tn_queue_label(each); label.starts_with(hosts_queue_prefix)) {
            SharedPtr<SideTable> table(&SideTable::of(Object::from(each)));
            const Lock lock(mutex_);
            hosts_queues_[label] = std::move(table);
        }
    // The host's proxies keep whatever they had in the tree.
    for (tn_object* each : arriving_->objects()) share_node(Object::from(each));
    return arriving_->outcome();
}

} // namespace tenon::core
