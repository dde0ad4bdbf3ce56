#include "type/hierarchy.hpp"

#include <algorithm>
#include <tuple>

#include "base/limits.hpp"
#include "base/list.hpp"
#include "type/discovery.hpp"

namespace tenon::core {
namespace {

using Types = std::vector<const tn_type*>;

const Definition& described(const tn_type& type) TENON_REQUIRES(types_mutex) {
    if (!type.definition) fail(TN_NOT_FOUND, "{} has never been loaded", type.name);
    return *type.definition;
}

// Resolves the name of one of the type's bases as building its class would, preferring a type of
// the same plugin. Returns null if no type has the name. If several other binaries have it, this
// fails unless `any_will_do` is true.
const tn_type* find_base(const tn_type& type, std::string_view name, bool any_will_do)
    TENON_REQUIRES(types_mutex) {
    const Registry& registry = type.runtime.get<Registry>();
    if (const Registry::Name* const named = registry.find_name(name))
        for (const tn_type& sibling : named->types)
            if (sibling.plugin == type.plugin && !sibling.current.load() == !type.current.load() &&
                sibling.is_offered() == type.is_offered())
                return &sibling;
    return registry.foreign_base(name, type, any_will_do);
}

// Returns the type's parent, or null for a root type.
const tn_type* parent_of(const tn_type& type) TENON_REQUIRES(types_mutex) {
    const std::string& name = described(type).parent;
    if (type.parent || name.empty()) return type.parent;
    if (const tn_type* const found = find_base(type, name, false)) return found;
    fail(TN_NOT_FOUND, "the parent of {} is {}, and no such type is loaded", type.name, name);
}

// Returns the type, then its parent, and so on up to the root.
Types lineage_of(const tn_type& type) TENON_REQUIRES(types_mutex) {
    Types types;
    for (const tn_type* each = &type; each; each = parent_of(*each)) {
        if (types.size() > limits::depth) {
            if (std::ranges::find(types, each) != types.end())
                fail(TN_WRONG_STATE, "the parents of {} form a cycle", type.name);
            fail(TN_LIMIT, "a type has {} ancestors at most", limits::depth);
        }
        types.push_back(each);
    }
    return types;
}

std::vector<tn_quark> interfaces_of(const Types& lineage) TENON_REQUIRES(types_mutex) {
    std::vector<tn_quark> all;
    for (const tn_type* type : lineage) {
        for (const Implementation& each : type->definition->implementations)
            all.push_back(each.interface);
        all.insert(all.end(), type->added_interfaces.begin(), type->added_interfaces.end());
    }
    return all;
}

// Returns whether the type is called `base`, descends from it or implements it. Returns false if
// the type's ancestors cannot be resolved.
bool descends_from(const tn_type& type, tn_quark base) TENON_REQUIRES(types_mutex) {
    try {
        const Types lineage = lineage_of(type);
        return std::ranges::count(lineage, base, &tn_type::quark) > 0 ||
               std::ranges::count(interfaces_of(lineage), base) > 0;
    } catch (const Failure&) {
        return false;
    }
}

struct Prerequisite {
    tn_quark name;
    const tn_type* type; // Null if no type has the name, as for an interface that none declares.
};

// Returns an interface's prerequisites, direct and indirect, each once. A cycle is no error here;
// it is refused when the interface is built.
std::vector<Prerequisite> prerequisites_of(const tn_type& type) TENON_REQUIRES(types_mutex) {
    std::vector<Prerequisite> all = {{type.quark, &type}};
    for (std::size_t i = 0; i < all.size(); ++i) {
        const tn_type* const each = all[i].type;
        if (!each || !each->definition) continue;
        for (const tn_quark name : each->definition->prerequisites)
            if (std::ranges::count(all, name, &Prerequisite::name) == 0)
                all.push_back({name, find_base(*each, text_of(name), true)});
    }
    all.erase(all.begin());
    return all;
}

// Returns whether the prerequisites of an interface make every implementer a `base`.
bool requires_base(const tn_type& type, tn_quark base) TENON_REQUIRES(types_mutex) {
    if (!type.is_interface) return false;
    for (const Prerequisite& each : prerequisites_of(type))
        if (each.name == base || (each.type && descends_from(*each.type, base))) return true;
    return false;
}

// Returns the names in alphabetical order, without duplicates.
std::vector<const char*> sorted_names(const std::vector<tn_quark>& quarks) {
    std::vector<const char*> names;
    names.reserve(quarks.size());
    for (const tn_quark each : quarks) names.push_back(tn_quark_text(each));
    std::ranges::sort(names, {}, [](const char* name) { return std::string_view(name); });
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
}

// Returns whether `parent` is the type's direct parent, and false if that cannot be resolved.
bool is_child_of(const tn_type& type, const tn_type& parent) TENON_REQUIRES(types_mutex) {
    try {
        return type.definition->parent == parent.name && parent_of(type) == &parent;
    } catch (const Failure&) {
        return false;
    }
}

bool is_known(const tn_type& type) noexcept TENON_REQUIRES(types_mutex) {
    return type.current.load() || type.is_offered();
}

Types known_types(const Registry& registry) TENON_REQUIRES(types_mutex) {
    Types found;
    for (const Registry::Name& name : registry.names())
        for (const tn_type& type : name.types)
            if (is_known(type)) found.push_back(&type);
    return found;
}

Types sorted(Types types) {
    std::ranges::sort(types, {},
                      [](const tn_type* type) { return std::tie(type->name, type->plugin); });
    return types;
}

// Returns the type that a C caller has passed, after registering any host exports and scanned
// plugins that its runtime does not know yet. Fails if `type` is null.
const tn_type& up_to_date(const tn_type* type) {
    require(type, "the type").runtime.get<Discovery>().find_more();
    return *type;
}

} // namespace

std::shared_ptr<const Definition> definition_of(const tn_type& type) {
    const Lock lock(types_mutex);
    described(type);
    return type.definition;
}

bool type_is(const tn_type& type, tn_quark base) {
    const Lock lock(types_mutex);
    return descends_from(type, base) || requires_base(type, base);
}

Types list_types(const Registry& registry, std::optional<tn_quark> base, bool with_abstract) {
    Types found;
    const Lock lock(types_mutex);
    for (const tn_type* each : known_types(registry)) {
        const bool is_abstract =
            each->is_interface || (each->definition->traits & TN_TRAIT_ABSTRACT);
        if (is_abstract && !with_abstract) continue;
        // An interface is not among its own implementers, nor among those of its prerequisites.
        if (!base || (!(each->is_interface && each->quark == *base) && descends_from(*each, *base)))
            found.push_back(each);
    }
    return sorted(std::move(found));
}

Types list_types_of(const Registry& registry, std::string_view plugin) {
    Types found;
    const Lock lock(types_mutex);
    for (const tn_type* each : registry.types_of(plugin))
        if (is_known(*each)) found.push_back(each);
    return sorted(std::move(found));
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_type_traits(const tn_type* type, uint32_t* traits, tn_error** error) noexcept {
    return guard(error, [&] {
        constexpr std::uint32_t not_inherited = TN_TRAIT_ABSTRACT | TN_TRAIT_FINAL;
        up_to_date(type);
        const Lock lock(types_mutex);
        const Definition& fundamental = described(*lineage_of(*type).back());
        const Definition& own = described(*type);
        require(traits, "the traits") = (own.traits & not_inherited) |
                                        (own.is_singleton ? TN_TRAIT_SINGLETON : 0) |
                                        (fundamental.traits & ~not_inherited);
    });
}

tn_status tn_type_description(const tn_type* type, tn_value* text, tn_error** error) noexcept {
    return guard(error, [&] {
        require(text, "the text");
        *text = OwnedValue::string(definition_of(up_to_date(type))->description).detach();
    });
}

bool tn_type_is(const tn_type* type, const char* name) noexcept {
    bool is = false;
    if (type && name)
        guard(nullptr, [&] {
            // Registering new types may intern `name`, so this must come before find_quark().
            up_to_date(type);
            is = type_is(*type, find_quark(name));
        });
    return is;
}

tn_status tn_type_ancestors(const tn_type* type, const tn_type* const** list,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        up_to_date(type);
        const Lock lock(types_mutex);
        *list = make_list(lineage_of(*type));
    });
}

tn_status tn_type_children(const tn_type* type, const tn_type* const** list,
                           tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        const Registry& registry = up_to_date(type).runtime.get<Registry>();
        Types children;
        const Lock lock(types_mutex);
        for (const tn_type* each : known_types(registry))
            if (is_child_of(*each, *type)) children.push_back(each);
        *list = make_list(sorted(std::move(children)));
    });
}

tn_status tn_type_interfaces(const tn_type* type, const char* const** list,
                             tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        up_to_date(type);
        const Lock lock(types_mutex);
        *list = make_list(sorted_names(interfaces_of(lineage_of(*type))));
    });
}

tn_status tn_type_prerequisites(const tn_type* type, const char* const** list,
                                tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        up_to_date(type);
        std::vector<tn_quark> names;
        const Lock lock(types_mutex);
        described(*type);
        for (const Prerequisite& each : prerequisites_of(*type)) names.push_back(each.name);
        *list = make_list(sorted_names(names));
    });
}

tn_status tn_runtime_types(tn_runtime* runtime, const char* base, bool with_abstract,
                           const tn_type* const** list, tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        service_of<Discovery>(runtime).find_more();
        *list = make_list(list_types(runtime->get<Registry>(),
                                     base ? std::optional(find_quark(base)) : std::nullopt,
                                     with_abstract));
    });
}
