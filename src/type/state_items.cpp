#include "type/state_items.hpp"

#include <algorithm>

namespace tenon::core {

Lineage lineage_of(const Layout& layout) {
    Lineage lineage;
    for (const Layout* each = &layout; each; each = each->parent)
        lineage.push_back(&each->definition());
    return lineage;
}

bool is_reloadable(const Lineage& lineage, bool is_replaced) noexcept {
    for (std::size_t i = 0; i < lineage.size(); ++i) {
        const bool must_agree = i == 0
                                    ? is_replaced || lineage[i]->has_storage
                                    : lineage[i]->has_storage && !lineage[i - 1]->embedded_parent;
        if (must_agree && !lineage[i]->reloadable) return false;
    }
    return true;
}

// The data members of a C++ class include those of its base classes, so the lists of those bases
// are skipped, and their stored properties are looked for in the derived class's list.
std::vector<StateItem> state_items(const Lineage& lineage) {
    std::vector<StateItem> items;
    if (!lineage.empty() && lineage.front()->is_proxy) return items;
    std::size_t first_of_class = 0;
    for (std::size_t i = lineage.size(); i-- > 0;) {
        const Definition& level = *lineage[i];
        for (const Property& each : level.properties)
            if (each.stored) items.push_back({&each, &level});
        if (i > 0 && lineage[i - 1]->embedded_parent) continue;

        std::map<tn_quark, std::size_t> held;
        for (std::size_t at = first_of_class; at < items.size(); ++at)
            held.emplace(items[at].property->member, at);
        for (const DataMember& each : level.data_members) {
            const auto found = held.find(each.name);
            StateItem& item = found == held.end() ? items.emplace_back() : items[found->second];
            item.member = &each;
            item.member_type = &level;
        }
        first_of_class = items.size();
    }
    return items;
}

bool drops(const Lineage& lineage, tn_quark name) noexcept {
    return std::ranges::any_of(lineage, [name](const Definition* each) {
        return std::ranges::count(each->dropped, name) > 0;
    });
}

bool was_called(const Lineage& lineage, const StateItem& item, tn_quark old_name) noexcept {
    for (const Definition* level : lineage)
        for (const auto& [name, earlier] : level->old_names)
            if (earlier == old_name && item.is_called(name)) return true;
    return false;
}

} // namespace tenon::core
