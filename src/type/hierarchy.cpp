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

// Returns the type's parent, or null for a root type. If the type's class has not been built yet,
// this resolves the parent's name as building would, preferring a type of the same plugin.
const tn_type* parent_of(const tn_type& type) TENON_REQUIRES(types_mutex) {
    const std::string& name = described(type).parent;
    if (type.parent || name.empty()) return type.parent;
    const Registry& registry = type.runtime.get<Registry>();
    if (const Registry::Name* const named = registry.find_name(name))
        for (const tn_type& sibling : named->types)
            if (sibling.plugin == type.plugin && !sibling.current.load() == !type.current.load() &&
                sibling.is_offered() == type.is_offered())
                return &sibling;
    if (const tn_type* const foreign = registry.foreign_base(name, type, false)) return foreign;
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
    return descends_from(type, base);
}

Types list_types(const Registry& registry, std::optional<tn_quark> base, bool with_abstract) {
    Types found;
    const Lock lock(types_mutex);
    for (const tn_type* each : known_types(registry)) {
        const bool is_abstract =
            each->is_interface || (each->definition->traits & TN_TRAIT_ABSTRACT);
        if (is_abstract && !with_abstract) continue;
        // An interface is not among its own implementers.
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
        std::vector<const char*> names;
        const Lock lock(types_mutex);
        for (const tn_quark each : interfaces_of(lineage_of(*type)))
            names.push_back(tn_quark_text(each));
        std::ranges::sort(names, {}, [](const char* name) { return std::string_view(name); });
        names.erase(std::ranges::unique(names).begin(), names.end());
        *list = make_list(names);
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
