#include "type/registry.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/suggest.hpp"
#include "type/unpublished.hpp"

namespace tenon::core {
namespace {

// Records the parent that a built class has, and the place in a gate's cache where an inline cast
// to this type looks. `built` may be null.
void record_parent(tn_type& type, const Layout* built) noexcept TENON_REQUIRES(types_mutex) {
    type.parent = built && built->parent ? built->parent->ancestry->types.back() : nullptr;
    if (built) __atomic_store_n(&type.index, built->level() % TN_CAST_CACHE_SIZE, __ATOMIC_RELAXED);
}

void describe_as(tn_type& type, const std::shared_ptr<const Definition>& definition,
                 const Layout* built) noexcept TENON_REQUIRES(types_mutex) {
    if (type.definition == definition) return;
    type.definition = definition;
    type.is_interface = definition->is_interface();
    type.added_interfaces.clear();
    record_parent(type, built);
}

} // namespace

void fail_ambiguous(std::string_view name, const std::vector<const tn_type*>& types,
                    const char* remedy) {
    std::vector<std::string> sources;
    sources.reserve(types.size());
    for (const tn_type* type : types)
        sources.push_back(type->plugin.empty() ? "the host" : "plugin " + type->plugin);
    fail(TN_AMBIGUOUS, "{} is a type of {}; {}", name,
         fmt::to_string(fmt::join(sources, " and of ")), remedy);
}

// Returns the loaded types of that name or, only if there are none, those in the catalogue.
std::vector<const tn_type*> Registry::visible(std::string_view name,
                                              std::optional<std::string_view> plugin) const {
    std::vector<const tn_type*> loaded;
    std::vector<const tn_type*> offered;
    if (const Name* const found = find_name(name))
        for (const tn_type& type : found->types) {
            if (plugin.value_or(type.plugin) != type.plugin) continue;
            if (is_usable(type))
                loaded.push_back(&type);
            else if (type.is_offered())
                offered.push_back(&type);
        }
    return loaded.empty() ? offered : loaded;
}

std::vector<const tn_type*> Registry::namesakes(std::string_view name) const {
    std::vector<const tn_type*> types;
    const Lock lock(types_mutex);
    if (const Name* const found = find_name(name))
        for (const tn_type& type : found->types)
            if (is_usable(type) || type.is_offered()) types.push_back(&type);
    return types;
}

std::vector<const tn_type*> Registry::types_of(std::string_view plugin) const {
    const auto found = by_plugin_.find(plugin);
    if (found == by_plugin_.end()) return {};
    return {found->second.types.begin(), found->second.types.end()};
}

const tn_type& Registry::search(std::string_view name, std::optional<std::string_view> plugin) {
    const Lock lock(types_mutex);
    const std::vector<const tn_type*> types = visible(name, plugin);
    if (types.empty()) not_found(name, plugin);
    if (types.size() > 1) fail_ambiguous(name, types, "ask the plugin that you mean for it");
    return *types.front();
}

const tn_type* Registry::foreign_base(std::string_view name, const tn_type& heir,
                                      bool any_will_do) const {
    std::vector<const tn_type*> types = visible(name, std::nullopt);
    std::erase_if(types, [&](const tn_type* type) { return type->plugin == heir.plugin; });
    if (types.empty()) return nullptr;
    if (types.size() > 1 && !any_will_do) fail_ambiguous(name, types, "unload one of them");
    // The host's types have an empty plugin name, so a type of the host wins if there is one.
    return *std::ranges::min_element(types, {}, &tn_type::plugin);
}

void Registry::not_found(std::string_view name, std::optional<std::string_view> plugin) const {
    if (is_closed_) fail(TN_WRONG_STATE, "cannot find {}: the runtime is closed", name);
    const tn_quark quark = find_quark(name);
    std::vector<std::string_view> known;
    for (const Name& other : names_) {
        for (const tn_type& type : other.types) {
            if (plugin.value_or(type.plugin) != type.plugin) continue;
            if (other.name == name)
                fail(TN_NOT_FOUND, "{} was a type of plugin {}, but is not loaded now", name,
                     type.plugin);
            if (!(is_usable(type) || type.is_offered()) || !type.definition) continue;
            known.push_back(other.name);
            const std::vector<Implementation>& listed = type.definition->implementations;
            if (std::ranges::find(listed, quark, &Implementation::interface) != listed.end())
                fail(TN_WRONG_TYPE, "{} is an interface; {} is a type that implements it", name,
                     other.name);
        }
    }
    if (plugin)
        fail(TN_NOT_FOUND, "plugin {} has no type {}{}", *plugin, name, suggest(name, known));
    const std::string hint = suggest(name, known);
    fail(TN_NOT_FOUND, "there is no type {}{}", name,
         hint.empty() ? "; load its plugin, or scan the directory that has it" : hint);
}

Registry::Name& Registry::name_for(std::string_view name) {
    Name* found = find_named(index_, name);
    if (!found) index_.insert(*(found = &names_.emplace_back(name)));
    return *found;
}

tn_type& Registry::type_for(const Definition& definition, std::string_view plugin,
                            PluginTypes& among) {
    Name& name = name_for(definition.name);
    const bool gives_signals = definition.is_interface() && !definition.signals.empty();
    if ((gives_signals || !definition.prerequisites.empty()) && name.undeclared_implementers > 0)
        fail(TN_WRONG_STATE,
             "{} cannot be given {} now: a type implements it already; declare the interface "
             "before its implementers are used",
             definition.label, gives_signals ? "signals" : "prerequisites");
    const auto known = std::ranges::find(name.types, plugin, &tn_type::plugin);
    if (known != name.types.end()) return *known;

    const bool is_fundamental = definition.parent.empty();
    if (is_fundamental && last_fundamental_id_ == TN_LAST_FUNDAMENTAL_ID)
        fail(TN_LIMIT, "a runtime has {} fundamentals at most", TN_LAST_FUNDAMENTAL_ID);
    // Every allocation comes before the first change, so that a failure leaves nothing half done.
    std::uint32_t& last_id = is_fundamental ? last_fundamental_id_ : last_derived_id_;
    by_id_.set(last_id + 1, nullptr);
    std::list<tn_type> node;
    tn_type& added = node.emplace_back(runtime, intern(definition.name), plugin);
    among.types.push_back(&added);
    name.types.splice(name.types.end(), node);
    added.is_plugin_loaded = among.is_loaded;
    added.id = ++last_id;
    by_id_.set(added.id, &added);
    return added;
}

tn_type& Registry::unlisted_type_for(const Definition& definition,
                                     const Definition::Unlisted& unlisted) {
    by_id_.set(last_derived_id_ + 1, nullptr);
    const auto [entry, is_new] = unlisted_.try_emplace({unlisted.scope, definition.name}, runtime,
                                                       intern(definition.name), unlisted.plugin);
    tn_type& type = entry->second;
    if (!is_new) return type;
    type.is_listed = false;
    type.id = ++last_derived_id_;
    by_id_.set(type.id, &type);
    return type;
}

std::vector<tn_type*> Registry::declare(std::string_view plugin, const Definitions& definitions) {
    std::vector<tn_type*> types;
    std::unordered_set<const tn_type*> seen;
    const Lock lock(types_mutex);
    PluginTypes& among = by_plugin_[std::string(plugin)];
    for (const std::shared_ptr<const Definition>& definition : definitions) {
        const tn_type* const type = types.emplace_back(
            definition->unlisted ? &unlisted_type_for(*definition, *definition->unlisted)
                                 : &type_for(*definition, plugin, among));
        if (!seen.insert(type).second || (plugin.empty() && type->current.load()))
            fail(TN_ALREADY_EXISTS, "{} is exported twice", definition->label);
    }
    return types;
}

void Registry::set_current(tn_type& type, Class* current) noexcept {
    if (current) describe_as(type, current->shared_definition(), current->peek());
    type.current = current;
    if (!type.is_listed) return;
    Name& name = *find_named(index_, type.name);
    const tn_type* loaded = nullptr;
    std::size_t count = 0;
    for (const tn_type& namesake : name.types) {
        if (!namesake.current.load()) continue;
        loaded = &namesake;
        ++count;
    }
    name.sole = count == 1 ? loaded : nullptr;
}

void Registry::publish(std::string_view plugin, const Owner* outgoing,
                       const Owner* incoming) noexcept {
    const Lock lock(types_mutex);
    const Lock owners_lock(owners_mutex);
    if (incoming)
        for (const auto& [gate, arena] : incoming->arenas()) {
            Class* const each = Class::find(gate);
            if (!each) continue;
            // After a reload, `incoming` may own two classes for one type: a class that it has
            // built, and the old generation's class, which was handed to it with the existing
            // objects. The old class stays current. The newly built class then gets no objects, so
            // repeated reloads do not pile up classes.
            const Arena* const current = each->type.current.load();
            const bool has_moved = current && &Owner::of(*current) == incoming;
            set_current(each->type, has_moved ? &Class::of(current) : each);
        }
    if (outgoing)
        for (const auto& [gate, arena] : outgoing->arenas())
            if (const Class* const each = Class::find(gate); each && each->type.current == each)
                set_current(each->type, nullptr);

    const auto found = by_plugin_.find(plugin);
    if (found == by_plugin_.end()) return;
    found->second.is_loaded = incoming != nullptr;
    for (tn_type* each : found->second.types) {
        each->is_plugin_loaded = incoming != nullptr;
        if (each->is_offered()) describe_as(*each, each->offered, nullptr);
    }
}

void Registry::publish(const std::vector<Class*>& classes) noexcept {
    const Lock lock(types_mutex);
    for (Class* each : classes) set_current(each->type, each);
}

void Registry::offer(std::string_view plugin, const Definitions& definitions) {
    std::vector<tn_type*> types;
    types.reserve(definitions.size());
    const Lock lock(types_mutex);
    if (is_closed_) fail_runtime_closed();
    // Try find() before operator[], which allocates a string for the key. Withdrawing a plugin's
    // types from the catalogue then needs no memory.
    const auto known = by_plugin_.find(plugin);
    PluginTypes& among =
        known != by_plugin_.end() ? known->second : by_plugin_[std::string(plugin)];
    for (const auto& definition : definitions)
        types.push_back(&type_for(*definition, plugin, among));
    for (tn_type* each : among.types) each->offered = nullptr;
    for (std::size_t i = 0; i < types.size(); ++i) {
        types[i]->offered = definitions[i];
        if (types[i]->is_offered()) describe_as(*types[i], definitions[i], nullptr);
    }
}

std::atomic<std::size_t>& Registry::undeclared_implementers(tn_quark interface) {
    const Lock lock(types_mutex);
    return name_for(text_of(interface)).undeclared_implementers;
}

void Registry::note_built(tn_type& type, const Layout& layout) noexcept {
    const Lock lock(types_mutex);
    if (type.definition.get() == &layout.definition()) record_parent(type, &layout);
}

void Registry::note_added(tn_type& type, const Definition& definition,
                          std::list<tn_quark>& interfaces) noexcept {
    const Lock lock(types_mutex);
    if (type.definition.get() == &definition &&
        std::ranges::count(type.added_interfaces, interfaces.front()) == 0)
        type.added_interfaces.splice(type.added_interfaces.end(), interfaces);
}

// Releasing the old value may run users' code. So the old value is swapped into the parameter
// `value`, which is destroyed after the lock is released.
void Registry::set_data(const tn_type& type, tn_quark data_key, OwnedValue value) const {
    const Lock lock(types_mutex);
    if (is_closed_) fail_runtime_closed();
    std::swap(type.data[data_key], value);
}

void Registry::close() noexcept {
    std::uint32_t last_id = 0;
    {
        const Lock lock(types_mutex);
        is_closed_ = true;
        for (auto& [plugin, among] : by_plugin_)
            for (tn_type* each : among.types) each->offered = nullptr;
        last_id = last_derived_id_;
    }
    for (std::uint32_t id = 1; id <= last_id; ++id) {
        // Releasing a value runs users' code, so declare this before the lock, to outlast it.
        tn_type::Data released;
        const Lock lock(types_mutex);
        if (const tn_type* const type = by_id_.get(id)) released.swap(type->data);
    }
}

} // namespace tenon::core
