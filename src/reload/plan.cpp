#include "reload/plan.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace tenon::core {
namespace {

// Returns true if the type and each ancestor with data of its own are declared reloadable. An
// ancestor that is a C++ base class need not be, because its data is part of the derived class's.
// Nor need the type itself, if it has no data and `is_replaced` is false, which means that the
// reload keeps the type's own definition and replaces only code that it inherits.
bool is_reloadable(const Lineage& lineage, bool is_replaced) noexcept {
    for (std::size_t i = 0; i < lineage.size(); ++i) {
        const bool must_agree = i == 0
                                    ? is_replaced || lineage[i]->has_storage
                                    : lineage[i]->has_storage && !lineage[i - 1]->embedded_parent;
        if (must_agree && !lineage[i]->reloadable) return false;
    }
    return true;
}

} // namespace

DefinitionsByName index_by_name(const Definitions& definitions) {
    DefinitionsByName index;
    for (const auto& definition : definitions) index.emplace(definition->name, definition.get());
    return index;
}

// The limit on depth also ends a cycle of parents, which a manifest may contain.
Lineage lineage_within(const Definition& type, const DefinitionsByName& definitions) {
    Lineage lineage = {&type};
    while (lineage.size() <= limits::depth) {
        const auto parent = definitions.find(lineage.back()->parent);
        if (parent == definitions.end()) break;
        lineage.push_back(parent->second);
    }
    return lineage;
}

Lineage lineage_of(const Layout& layout) {
    Lineage lineage;
    for (const Layout* each = &layout; each; each = each->parent)
        lineage.push_back(&each->definition());
    return lineage;
}

bool TypePlan::StoredProperty::is_copied() const noexcept {
    return to && !to->is_link() && to->is_writable() && to->shape == from->shape;
}

TypePlan::TypePlan(const Lineage& old, const Lineage& next)
    : type(old.front()->name), moves(is_reloadable(old, old.front() != next.front()) &&
                                     is_reloadable(next, old.front() != next.front())),
      saves(std::ranges::any_of(old, &Definition::saves)),
      restores(std::ranges::any_of(next, &Definition::restores)),
      next_has_hooks(restores || std::ranges::any_of(next, [](const Definition* each) {
                         return each->start || each->stop;
                     })) {
    // Properties match by name alone, so one may move between a type and its ancestors.
    std::unordered_map<tn_quark, const Property*> offered;
    for (const Definition* level : next)
        for (const Property& each : level->properties) offered.emplace(each.name, &each);
    for (std::size_t i = old.size(); i-- > 0;)
        for (const Property& each : old[i]->properties)
            if (each.stored) stored.push_back({&each, offered[each.name]});
}

// Fails if a stored property's value cannot be copied to the new code. The check is skipped if the
// new code has a restore hook, because only running the hook shows which values it reads.
void TypePlan::check_nothing_is_lost() const {
    if (!moves || restores) return;
    constexpr const char* remedy = "take it in a restore hook";
    for (const StoredProperty& each : stored) {
        if (each.is_copied()) continue;
        const std::string& name = text_of(each.from->name);
        const bool is_there = each.to && !each.to->is_link();
        if (is_there && each.to->is_writable())
            fail(TN_MISMATCH, "stored property {}.{} is {} now and {} in the new code; {}", type,
                 name, each.from->shape->name, each.to->shape->name, remedy);
        fail(TN_MISMATCH,
             "stored property {}.{} is {} the new code, so its value would be lost; {}", type, name,
             is_there ? "read-only in" : "missing from", remedy);
    }
}

} // namespace tenon::core
