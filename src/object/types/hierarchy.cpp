// Questions about types, answered from their definitions alone.
#include <algorithm>
#include <tuple>

#include "base/limits.hpp"
#include "base/list.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {
namespace {

const Definition& described(const tn_type& type) {
    if (!type.definition) fail(TN_NOT_FOUND, "{} has never been loaded", type.name.name);
    return *type.definition;
}

std::vector<tn_quark> interfaces_of(const std::vector<const tn_type*>& lineage) {
    std::vector<tn_quark> all;
    for (const tn_type* type : lineage) {
        for (const Implementation& each : type->definition->implementations)
            all.push_back(each.interface);
        all.insert(all.end(), type->added_interfaces.begin(), type->added_interfaces.end());
    }
    return all;
}

// For questions whose answer is no if a type's ancestors cannot be resolved.
template <class Question> bool holds(Question question) {
    try {
        return question();
    } catch (const Failure&) {
        return false;
    }
}

} // namespace

// The one that building the class has chosen, or would choose.
const tn_type* Registry::parent_of(const tn_type& type) const {
    const std::string& name = described(type).parent;
    if (type.parent || name.empty()) return type.parent;
    if (const TypeName* const named = find_named(index_, name))
        for (const tn_type& sibling : named->types)
            if (sibling.plugin == type.plugin && !sibling.current.load() == !type.current.load() &&
                sibling.is_offered() == type.is_offered())
                return &sibling;
    if (const tn_type* const foreign = foreign_base(name, type, false)) return foreign;
    fail(TN_NOT_FOUND, "the parent of {} is {}, and no such type is loaded", type.name.name, name);
}

std::vector<const tn_type*> Registry::lineage(const tn_type& type) const {
    std::vector<const tn_type*> types;
    for (const tn_type* each = &type; each; each = parent_of(*each)) {
        if (types.size() > limits::depth) {
            if (std::ranges::find(types, each) != types.end())
                fail(TN_WRONG_STATE, "the parents of {} form a cycle", type.name.name);
            fail(TN_LIMIT, "a type has {} ancestors at most", limits::depth);
        }
        types.push_back(each);
    }
    return types;
}

bool Registry::is_locked(const tn_type& type, tn_quark base) const {
    return holds([&] {
        const std::vector<const tn_type*> types = lineage(type);
        return std::ranges::any_of(types,
                                   [&](const tn_type* each) { return each->name.quark == base; }) ||
               std::ranges::count(interfaces_of(types), base) > 0;
    });
}

template <class Match> std::vector<const tn_type*> Registry::known_types(Match match) const {
    std::vector<const tn_type*> found;
    for (const TypeName& name : names_)
        for (const tn_type& type : name.types)
            if ((type.current.load() || type.is_offered()) && match(type)) found.push_back(&type);
    std::ranges::sort(found, {},
                      [](const tn_type* type) { return std::tie(type->name.name, type->plugin); });
    return found;
}

std::shared_ptr<const Definition> Registry::definition_of(const tn_type& type) {
    const std::lock_guard lock(mutex_);
    described(type);
    return type.definition;
}

std::vector<const tn_type*> Registry::ancestors(const tn_type& type) {
    const std::lock_guard lock(mutex_);
    return lineage(type);
}

std::vector<const tn_type*> Registry::children(const tn_type& type) {
    const std::lock_guard lock(mutex_);
    return known_types([&](const tn_type& each) {
        return each.definition->parent == type.name.name &&
               holds([&] { return parent_of(each) == &type; });
    });
}

std::vector<tn_quark> Registry::interfaces(const tn_type& type) {
    const std::lock_guard lock(mutex_);
    std::vector<tn_quark> all = interfaces_of(lineage(type));
    std::ranges::sort(all, {}, [](tn_quark each) -> const std::string& { return text_of(each); });
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
}

bool Registry::is(const tn_type& type, tn_quark base) {
    const std::lock_guard lock(mutex_);
    return is_locked(type, base);
}

std::vector<const tn_type*> Registry::types(std::optional<tn_quark> base, bool with_abstract) {
    const std::lock_guard lock(mutex_);
    return known_types([&](const tn_type& each) {
        if (!with_abstract && (each.is_interface || (each.definition->traits & TN_TRAIT_ABSTRACT)))
            return false;
        if (!base) return true;
        // An interface is not among its own implementers.
        return !(each.is_interface && each.name.quark == *base) && is_locked(each, *base);
    });
}

std::vector<const tn_type*> Registry::types_of(std::string_view plugin) {
    std::vector<const tn_type*> found;
    const std::lock_guard lock(mutex_);
    if (const auto family = families_.find(plugin); family != families_.end())
        for (const tn_type* each : family->second.types)
            if (each->current.load() || each->is_offered()) found.push_back(each);
    std::ranges::sort(found, {}, [](const tn_type* type) { return std::tie(type->name.name); });
    return found;
}

void Registry::set_data(const tn_type& type, tn_quark key, OwnedValue value) {
    OwnedValue old; // Goes after the lock.
    const std::lock_guard lock(mutex_);
    if (closed_) fail(TN_WRONG_STATE, "the runtime is closed");
    OwnedValue& kept = type.data[key];
    old = std::move(kept);
    kept = std::move(value);
}

OwnedValue Registry::data(const tn_type& type, tn_quark key) {
    const std::lock_guard lock(mutex_);
    const auto found = type.data.find(key);
    return found != type.data.end() ? OwnedValue::copy(found->second.get()) : OwnedValue();
}

} // namespace tenon::core

using namespace tenon::core;

namespace {

// Also takes in the types that have appeared since the last question.
Registry& registry_of(const tn_type* type) {
    tn_runtime& runtime = require(type, "the type").runtime;
    runtime.look_around();
    return runtime;
}

} // namespace

const char* tn_type_name(const tn_type* type) noexcept {
    return type ? type->name.name.c_str() : "";
}

const char* tn_type_plugin(const tn_type* type) noexcept {
    return type ? type->plugin.c_str() : "";
}

tn_runtime* tn_type_runtime(const tn_type* type) noexcept {
    return type ? &type->runtime : nullptr;
}

uint32_t tn_type_id(const tn_type* type) noexcept { return type ? type->id : 0; }

tn_status tn_type_traits(const tn_type* type, uint32_t* traits, tn_error** error) noexcept {
    return guard(error, [&] {
        constexpr std::uint32_t own = TN_TRAIT_ABSTRACT | TN_TRAIT_FINAL;
        Registry& registry = registry_of(type);
        const tn_type& fundamental = *registry.ancestors(*type).back();
        const std::shared_ptr<const Definition> definition = registry.definition_of(*type);
        require(traits, "the traits") = (definition->traits & own) |
                                        (definition->is_singleton ? TN_TRAIT_SINGLETON : 0) |
                                        (registry.definition_of(fundamental)->traits & ~own);
    });
}

tn_status tn_type_description(const tn_type* type, tn_value* text, tn_error** error) noexcept {
    return guard(error, [&] {
        require(text, "the text");
        Registry& registry = registry_of(type);
        *text = OwnedValue::string(registry.definition_of(*type)->description).detach();
    });
}

bool tn_type_is(const tn_type* type, const char* name) noexcept {
    bool is = false;
    if (type && name)
        guard(nullptr, [&] {
            Registry& registry = registry_of(type);
            is = registry.is(*type, find_quark(name));
        });
    return is;
}

tn_status tn_type_ancestors(const tn_type* type, const tn_type* const** list,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        *list = make_list(registry_of(type).ancestors(*type));
    });
}

tn_status tn_type_children(const tn_type* type, const tn_type* const** list,
                           tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        *list = make_list(registry_of(type).children(*type));
    });
}

tn_status tn_type_interfaces(const tn_type* type, const char* const** list,
                             tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        std::vector<const char*> names;
        for (const tn_quark each : registry_of(type).interfaces(*type))
            names.push_back(tn_quark_text(each));
        *list = make_list(names);
    });
}

tn_status tn_runtime_types(tn_runtime* runtime, const char* base, bool with_abstract,
                           const tn_type* const** list, tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        require(runtime, "the runtime").look_around();
        *list = make_list(
            runtime->types(base ? std::optional(find_quark(base)) : std::nullopt, with_abstract));
    });
}

tn_status tn_type_set_data(const tn_type* type, tn_quark key, tn_value value,
                           tn_error** error) noexcept {
    return guard(error, [&] {
        if (!tn_quark_text(key)) fail(TN_INVALID_ARGUMENT, "{} is not a quark", key);
        require(type, "the type").runtime.set_data(*type, key, OwnedValue::copy(value));
    });
}

tn_value tn_type_data(const tn_type* type, tn_quark key) noexcept {
    tn_value value = tn_value_none(); // Copying an owned value cannot fail.
    if (type) guard(nullptr, [&] { value = type->runtime.data(*type, key).detach(); });
    return value;
}
