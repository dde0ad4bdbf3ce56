#include "object/types/registry.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "base/suggest.hpp"
#include "object/types/class.hpp"

bool tn_type::is_usable() const noexcept {
    using tenon::core::this_thread;
    return current.load() ||
           (this_thread && this_thread->incoming && this_thread->incoming->contains(this));
}

namespace tenon::core {
namespace {

void fix_parent(tn_type& type, const Layout* built) noexcept {
    type.parent = built && built->parent() ? built->parent()->ancestry->types.back() : nullptr;
    if (built) __atomic_store_n(&type.index, built->level() % TN_CAST_CACHE_SIZE, __ATOMIC_RELAXED);
}

// Call these two with the names locked.
void describe_as(tn_type& type, const std::shared_ptr<const Definition>& definition,
                 const Layout* built) noexcept {
    if (type.definition == definition) return;
    type.definition = definition;
    type.is_interface = definition->is_interface();
    type.added_interfaces.clear();
    fix_parent(type, built);
}

void set_current(tn_type& type, Class* current) noexcept {
    if (current) describe_as(type, current->shared_definition(), current->peek());
    type.current = current;
    const tn_type* loaded = nullptr;
    std::size_t count = 0;
    for (const tn_type& namesake : type.name.types) {
        if (!namesake.current.load()) continue;
        loaded = &namesake;
        ++count;
    }
    type.name.sole = count == 1 ? loaded : nullptr;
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

// The catalogue counts only if no such type is loaded.
std::vector<const tn_type*> Registry::visible(std::string_view name,
                                              std::optional<std::string_view> plugin) const {
    std::vector<const tn_type*> types;
    const TypeName* const found = find_named(index_, name);
    for (const auto counts : {&tn_type::is_usable, &tn_type::is_offered}) {
        if (!found || !types.empty()) break;
        for (const tn_type& type : found->types)
            if (plugin.value_or(type.plugin) == type.plugin && (type.*counts)())
                types.push_back(&type);
    }
    return types;
}

std::vector<const tn_type*> Registry::namesakes(std::string_view name) {
    std::vector<const tn_type*> types;
    const std::lock_guard lock(mutex_);
    if (const TypeName* const found = find_named(index_, name))
        for (const tn_type& type : found->types)
            if (type.is_usable() || type.is_offered()) types.push_back(&type);
    return types;
}

Registry::Availability Registry::availability(const tn_type& type) {
    const std::lock_guard lock(mutex_);
    return type.current.load() ? Availability::Loaded
           : type.is_offered() ? Availability::Offered
                               : Availability::Gone;
}

const tn_type& Registry::search(std::string_view name, std::optional<std::string_view> plugin) {
    const std::lock_guard lock(mutex_);
    const std::vector<const tn_type*> types = visible(name, plugin);
    if (types.empty()) not_found(name, plugin);
    if (types.size() > 1) fail_ambiguous(name, types, "ask the plugin that you mean for it");
    return *types.front();
}

void Registry::not_found(std::string_view name, std::optional<std::string_view> plugin) const {
    if (closed_) fail(TN_WRONG_STATE, "cannot find {}: the runtime is closed", name);
    const tn_quark quark = find_quark(name);
    std::vector<std::string_view> known;
    for (const TypeName& other : names_) {
        for (const tn_type& type : other.types) {
            if (plugin.value_or(type.plugin) != type.plugin) continue;
            if (other.name == name)
                fail(TN_NOT_FOUND, "{} was a type of plugin {}, but is not loaded now", name,
                     type.plugin);
            if (!(type.is_usable() || type.is_offered()) || !type.definition) continue;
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

TypeName& Registry::name_for(std::string_view name) {
    TypeName* found = find_named(index_, name);
    if (!found) index_.insert(*(found = &names_.emplace_back(name)));
    return *found;
}

tn_type& Registry::type_for(const Definition& definition, std::string_view plugin, Family& family) {
    TypeName& name = name_for(definition.name);
    if (!definition.prerequisites.empty() && name.undeclared_implementers > 0)
        fail(TN_WRONG_STATE, "{} cannot be given prerequisites now: a type implements it already",
             definition.label);
    const auto known = std::ranges::find(name.types, plugin, &tn_type::plugin);
    if (known != name.types.end()) return *known;

    const bool is_fundamental = definition.parent.empty();
    if (is_fundamental && last_fundamental_id_ == TN_LAST_FUNDAMENTAL_ID)
        fail(TN_LIMIT, "a runtime has {} fundamentals at most", TN_LAST_FUNDAMENTAL_ID);
    // All that needs memory comes before the first change.
    std::uint32_t& last_id = is_fundamental ? last_fundamental_id_ : last_derived_id_;
    by_id_.set(last_id + 1, nullptr);
    std::list<tn_type> node;
    tn_type& added = node.emplace_back(runtime_, name, plugin, family);
    family.types.push_back(&added);
    name.types.splice(name.types.end(), node);
    added.id = ++last_id;
    by_id_.set(added.id, &added);
    return added;
}

std::vector<Class*> Registry::stage(Owner& owner, std::string_view plugin,
                                    const Definitions& definitions) {
    std::vector<tn_type*> types;
    {
        std::unordered_set<const tn_type*> seen;
        const std::lock_guard lock(mutex_);
        Family& family = families_[std::string(plugin)];
        for (const std::shared_ptr<const Definition>& definition : definitions) {
            const tn_type* const type = types.emplace_back(&type_for(*definition, plugin, family));
            if (!seen.insert(type).second || (plugin.empty() && type->current.load()))
                fail(TN_ALREADY_EXISTS, "{} is exported twice", definition->label);
        }
    }
    std::vector<Class*> classes;
    classes.reserve(types.size());
    for (std::size_t i = 0; i < types.size(); ++i)
        classes.push_back(&owner.add(definitions[i], *types[i]));
    return classes;
}

void Registry::publish(std::string_view plugin, const Owner* outgoing,
                       const Owner* incoming) noexcept {
    const auto for_each_class = [](const Owner* owner, auto visit) {
        if (!owner) return;
        for (const auto& [gate, each] : owner->classes())
            if (each->type) visit(*each, each->type->current.load());
    };
    const std::lock_guard lock(mutex_);
    // A class that has moved to `incoming` stays current, so reloads do not pile up classes.
    for_each_class(incoming, [&](Class& each, Class* current) {
        set_current(*each.type, current && &current->owner() == incoming ? current : &each);
    });
    for_each_class(outgoing, [](Class& each, const Class* current) {
        if (current == &each) set_current(*each.type, nullptr);
    });
    const auto family = families_.find(plugin);
    if (family == families_.end()) return;
    family->second.is_loaded = incoming != nullptr;
    for (tn_type* each : family->second.types)
        if (each->is_offered()) describe_as(*each, each->offered, nullptr);
}

void Registry::offer(std::string_view plugin, const Definitions& definitions) {
    std::vector<tn_type*> types;
    types.reserve(definitions.size());
    const std::lock_guard lock(mutex_);
    if (closed_) fail(TN_WRONG_STATE, "the runtime is closed");
    const auto known = families_.find(plugin); // Withdrawing an offer needs no memory.
    Family& family = known != families_.end() ? known->second : families_[std::string(plugin)];
    for (const auto& definition : definitions)
        types.push_back(&type_for(*definition, plugin, family));
    for (tn_type* each : family.types) each->offered = nullptr;
    for (std::size_t i = 0; i < types.size(); ++i) {
        types[i]->offered = definitions[i];
        if (types[i]->is_offered()) describe_as(*types[i], definitions[i], nullptr);
    }
}

void Registry::publish(const std::vector<Class*>& classes) noexcept {
    const std::lock_guard lock(mutex_);
    for (Class* each : classes) set_current(*each->type, each);
}

const tn_type* Registry::foreign_base(std::string_view name, const tn_type& heir,
                                      bool any_will_do) const {
    std::vector<const tn_type*> types = visible(name, std::nullopt);
    std::erase_if(types, [&](const tn_type* type) { return type->plugin == heir.plugin; });
    if (types.empty()) return nullptr;
    if (types.size() > 1 && !any_will_do) fail_ambiguous(name, types, "unload one of them");
    return *std::ranges::min_element(types, {}, &tn_type::plugin); // The host's, if it has one.
}

const tn_type* Registry::find_foreign_base(std::string_view name, const tn_type& heir,
                                           bool any_will_do) {
    const std::lock_guard lock(mutex_);
    return foreign_base(name, heir, any_will_do);
}

void Registry::no_parent(std::string_view name) {
    const std::lock_guard lock(mutex_);
    explain([] { return "its parent"; }, [&] { not_found(name, std::nullopt); });
    __builtin_unreachable();
}

std::atomic<std::size_t>& Registry::undeclared_implementers(tn_quark interface) {
    const std::lock_guard lock(mutex_);
    return name_for(text_of(interface)).undeclared_implementers;
}

void Registry::note_built(tn_type& type, const Layout& layout) noexcept {
    const std::lock_guard lock(mutex_);
    if (type.definition.get() == &layout.definition()) fix_parent(type, &layout);
}

void Registry::note_added(tn_type& type, const Definition& definition,
                          std::list<tn_quark>& interfaces) noexcept {
    const std::lock_guard lock(mutex_);
    if (type.definition.get() == &definition)
        type.added_interfaces.splice(type.added_interfaces.end(), interfaces);
}

void Registry::close_names() noexcept {
    std::unique_lock lock(mutex_);
    closed_ = true;
    for (auto& [plugin, family] : families_)
        for (tn_type* each : family.types) each->offered = nullptr;
    for (std::uint32_t id = 1; id <= last_derived_id_; ++id) {
        const tn_type* const type = by_id_.get(id);
        if (!type || type->data.empty()) continue;
        auto data = std::exchange(type->data, {});
        lock.unlock();
        data.clear();
        lock.lock();
    }
}

} // namespace tenon::core
