// Gathers a runtime's status: its plugins, objects, queues and latest reloads.
#include <algorithm>

#include "dispatch/dispatcher.hpp"
#include "dispatch/object_queue.hpp"
#include "plugin/plugin_table.hpp"
#include "reload/log.hpp"
#include "tree/path.hpp"
#include "tree/root.hpp"

namespace tenon::core {
namespace {

tn_value in_seconds(std::chrono::duration<double> time) noexcept {
    return tn_value_float(time.count());
}

OwnedValue generation_status(const Generation& code, bool is_current) {
    MapBuilder objects;
    std::size_t other_holders = 0;
    for (const Holder& each : code.holders())
        if (each.kind == TN_HOLDER_OBJECT)
            objects.add(each.what, tn_value_uint(each.count));
        else
            other_holders += each.count;
    const int process = code.child() ? code.child()->id() : 0;
    return MapBuilder()
        .add("version", code.version())
        .add("current", tn_value_bool(is_current))
        .add("isolated", tn_value_bool(code.image().isolation != nullptr))
        .add("process", process != 0 ? tn_value_int(process) : tn_value_none())
        .add("objects", objects.build())
        .add("other_holders", tn_value_uint(other_holders))
        .build();
}

// A plugin that has been unloaded is listed for as long as anything holds its code.
OwnedValue plugins_status(const tn_runtime& runtime) {
    std::vector<OwnedValue> all;
    for (tn_plugin* plugin : runtime.get<PluginTable>().all()) {
        const SharedPtr<Generation> current = plugin->current();
        std::vector<OwnedValue> generations;
        for (const SharedPtr<Generation>& each : plugin->generations.mapped())
            if (each.get() == current.get() || each->is_withdrawn())
                generations.push_back(generation_status(*each, each.get() == current.get()));
        if (generations.empty() && !plugin->offer()) continue;
        const Origin origin = plugin->origin();
        all.push_back(MapBuilder()
                          .add("name", plugin->name)
                          .add("version", origin.version)
                          .add("path", origin.path)
                          .add("loaded", tn_value_bool(plugin->is_loaded()))
                          .add("generations", list_value(generations))
                          .build());
    }
    return list_value(all);
}

std::vector<OwnedValue> objects_in_tree(const tn_runtime& runtime) {
    const OwnedValue root = runtime.get<Root>().object();
    const Node& top = attachment<Node>(Object::from(root.handle()));
    std::vector<OwnedValue> objects;
    const Lock lock(tree_mutex);
    for (TreeWalk walk(top); const Node* const each = walk.next();)
        objects.emplace_back() = strong_reference(each->table);
    return objects;
}

OwnedValue queue_status(Queue& queue, std::size_t objects) {
    std::size_t waiting = 0;
    queue.has_any([&](const Work&) { return ++waiting, false; });
    return MapBuilder()
        .add("label", std::string_view(queue.label()))
        .add("kind", std::string_view(queue.kind_name()))
        .add("objects", tn_value_uint(objects))
        .add("waiting", tn_value_uint(waiting))
        .add("running", tn_value_bool(!queue.is_idle()))
        .add("suspended", tn_value_bool(queue.is_suspended()))
        .build();
}

// Queues have no registry, so this finds those that are in the tree or serve an object in it.
OwnedValue queues_status(const tn_runtime& runtime) {
    std::vector<std::pair<ExternalRef<Queue>, std::size_t>> queues;
    std::map<const Queue*, std::size_t> indices;
    const auto add = [&](Queue* queue, std::size_t objects) {
        if (!queue || queue->is_global()) return;
        const auto [entry, is_new] = indices.try_emplace(queue, queues.size());
        if (is_new) queues.emplace_back(ExternalRef(queue), 0);
        queues[entry->second].second += objects;
    };
    add(runtime.get<Dispatcher>().existing_main_queue().get(), 0);
    for (const OwnedValue& each : objects_in_tree(runtime)) {
        if (!each.handle()) continue;
        add(try_from<Queue>(each.handle()), 0);
        add(try_from<Queue>(object_queue(*SideTable::find(*each.handle())).handle()), 1);
    }
    for (std::size_t i = 0; i < queues.size(); ++i) // NOLINT(*-loop-convert): the vector grows.
        add(queue_of(queues[i].first->header()).get(), 0);
    std::vector<OwnedValue> all;
    all.reserve(queues.size());
    for (const auto& [queue, objects] : queues) all.push_back(queue_status(*queue, objects));
    return list_value(all);
}

OwnedValue reloads_status(const tn_runtime& runtime) {
    std::vector<OwnedValue> all;
    for (const ReloadLog::Record& each : runtime.get<ReloadLog>().records())
        all.push_back(MapBuilder()
                          .add("plugins", each.plugins)
                          .add("time", in_seconds(each.time.time_since_epoch()))
                          .add("succeeded", tn_value_bool(each.has_succeeded))
                          .add("pause", in_seconds(each.pause))
                          .add("waited", in_seconds(each.waited))
                          .add("text", each.text)
                          .build());
    return list_value(all);
}

} // namespace
} // namespace tenon::core

tn_status tn_runtime_status(tn_runtime* runtime, tn_value* status, tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(status, "the status");
        *status = MapBuilder()
                      .add("plugins", plugins_status(require(runtime, "the runtime")))
                      .add("queues", queues_status(*runtime))
                      .add("reloads", reloads_status(*runtime))
                      .build()
                      .detach();
    });
}
