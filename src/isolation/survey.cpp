#include "isolation/survey.hpp"

#include "plugin/plugin_table.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"
#include "type/registry.hpp"

namespace tenon::core {
namespace {

OwnedValue instruction_for(const Survey::Name& name, const StatePlan& plan) {
    std::vector<OwnedValue> unwanted;
    for (std::size_t i = 0; i < plan.routes.size(); ++i)
        if (plan.routes[i].fate == StatePlan::Fate::Dropped ||
            plan.routes[i].from.is(TN_MEMBER_KEPT))
            unwanted.emplace_back(tn_value_uint(i));
    return MapBuilder()
        .add("plugin", name.first)
        .add("type", name.second)
        .add_unless_empty("unwanted", unwanted)
        .build();
}

} // namespace

std::vector<tn_plugin*> loaded_plugins(tn_runtime& runtime) {
    std::vector<tn_plugin*> loaded;
    for (const tn_plugin* each : runtime.get<PluginTable>().available())
        if (each->is_loaded()) loaded.push_back(const_cast<tn_plugin*>(each));
    return loaded;
}

OwnedValue take_survey(tn_runtime& runtime) {
    std::vector<OwnedValue> plugins;
    for (const tn_plugin* plugin : loaded_plugins(runtime)) {
        const SharedPtr<Generation> code = plugin->current();
        if (!code) continue;
        MapBuilder types;
        for (const Class* each : classes_of(*code))
            if (each->peek() && (each->layout().traits & TN_TRAIT_INSTANTIABLE))
                types.add(each->name, tn_value_bool(each->pool.size() > 0));
        plugins.push_back(MapBuilder()
                              .add("manifest", code->image().manifest.text)
                              .add("types", types.build())
                              .build());
    }
    return MapBuilder().add_unless_empty("plugins", plugins).build();
}

Survey::Survey(tn_runtime& runtime, const tn_plugin& isolated, tn_value survey) {
    const std::span<const tn_value> plugins = list_in(survey, "plugins");
    for (const tn_value each : plugins) {
        const std::string text = text_in(each, "manifest");
        old_types_.merge(
            index_by_name(manifests_.emplace_back(Manifest::parse({text}, "the old code")).types));
    }
    auto manifest = manifests_.begin();
    for (const tn_value each : plugins) {
        const Manifest& old = *manifest++;
        // Each type's name is followed by whether it has objects.
        const std::span<const tn_value> entries = list_in(each, "types");
        for (std::size_t i = 0; i + 1 < entries.size(); i += 2)
            if (const bool has_objects = entries[i + 1].as.u != 0;
                has_objects || old.name == isolated.name)
                plan_type(runtime, {old.name, std::string(text_of(entries[i]))}, has_objects);
        const SharedPtr<Generation> next = runtime.get<PluginTable>().named(old.name).current();
        if (!next) continue;
        const StatePlan& plan =
            statics.emplace(old.name, plan_statics(old.name, old.statics, next->statics()))
                .first->second;
        plan.check_nothing_is_lost();
        plan.check_nothing_is_kept();
    }
}

// If the new code lacks the type or cannot build it, the objects stay in the old process.
void Survey::plan_type(tn_runtime& runtime, const Name& name, bool has_objects) {
    const auto old = old_types_.find(name.second);
    const tn_type* type = nullptr;
    guard(nullptr, [&] { type = &runtime.get<Registry>().search(name.second, name.first); });
    if (!type || old == old_types_.end()) return;
    const Entry entry(enter_class(*type));
    if (!has_objects && !Class::of(entry).peek()) return;
    TypePlan plan(lineage_within(*old->second, old_types_), lineage_of(build(Class::of(entry))));
    if (!plan.moves) return;
    if (has_objects) {
        plan.check_nothing_is_lost();
        plan.check_nothing_is_kept();
    }
    types.emplace(name, MovingType{type, std::move(plan), has_objects});
}

OwnedValue Survey::instructions() const {
    std::vector<OwnedValue> all;
    all.reserve(types.size() + statics.size());
    for (const auto& [name, each] : types) all.push_back(instruction_for(name, each.plan));
    for (const auto& [plugin, plan] : statics) all.push_back(instruction_for({plugin, ""}, plan));
    return list_value(all);
}

Instructions::Instructions(tn_value instructions) {
    if (!has_items(instructions)) return;
    for (const tn_value each : items_of(instructions)) {
        std::set<std::size_t>& indices =
            unwanted_[{text_in(each, "plugin"), text_in(each, "type")}];
        for (const tn_value index : list_in(each, "unwanted")) indices.insert(index.as.u);
    }
}

const std::set<std::size_t>* Instructions::unwanted(const std::string& plugin,
                                                    const std::string& type) const {
    const auto found = unwanted_.find({plugin, type});
    return found != unwanted_.end() ? &found->second : nullptr;
}

} // namespace tenon::core
