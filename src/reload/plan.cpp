#include "reload/plan.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "value/matching.hpp"

namespace tenon::core {
namespace {

using Fate = StatePlan::Fate;

const std::string& type_of(const StateItem& item) noexcept {
    return (item.member ? item.member_type : item.property_type)->name;
}

// Pairs each old item with the new item that is to get its value.
class ItemPairs {
public:
    ItemPairs(const std::vector<StateItem>& old, const Lineage& old_lineage,
              const Lineage& next_lineage)
        : next(state_items(next_lineage)), partners(old.size(), unpaired), is_taken(next.size()),
          old_(old) {
        // A stored property may also go to a property that the new code does not store.
        for (const Definition* level : next_lineage)
            for (const Property& each : level->properties)
                if (!each.stored && !each.is_link() && each.is_writable())
                    next.push_back({&each, level});
        is_taken.resize(next.size());

        // Renamed items go first, since another item may have taken over the old name. The old code
        // may have made the same renaming already.
        pair_if([&](const StateItem& from, const StateItem& to) {
            const auto is_renamed_from = [&](tn_quark old_name) {
                return was_called(next_lineage, to, old_name) &&
                       !was_called(old_lineage, to, old_name);
            };
            return is_renamed_from(from.name()) ||
                   (from.member && is_renamed_from(from.member->name));
        });
        pair_if([](const StateItem& from, const StateItem& to) {
            return from.property && to.property && from.name() == to.name();
        });
        // Two properties of different names are different, even if one member holds both.
        const auto has_same_name = [](const StateItem& from, const StateItem& to) {
            if (from.property && to.property) return false;
            if (to.property && !to.property->stored) return false;
            return to.is_called(from.name()) || (from.member && to.is_called(from.member->name));
        };
        pair_if([&](const StateItem& from, const StateItem& to) {
            return has_same_name(from, to) && type_of(from) == type_of(to);
        });
        pair_if(has_same_name);
    }

    static constexpr std::size_t unpaired = SIZE_MAX;

    std::vector<StateItem> next;
    std::vector<std::size_t> partners; // For each old item, this has an index into `next`.
    std::vector<bool> is_taken;

private:
    template <class Test> void pair_if(Test test) {
        for (std::size_t i = 0; i < old_.size(); ++i)
            for (std::size_t at = 0; at < next.size() && partners[i] == unpaired; ++at)
                if (!is_taken[at] && test(old_[i], next[at])) partners[i] = at, is_taken[at] = true;
    }

    const std::vector<StateItem>& old_;
};

StatePlan::Route route_of_missing(const StatePlan& plan, const StateItem& from,
                                  const std::string& title) {
    if (drops(plan.next_lineage, from.name()) ||
        (from.member && drops(plan.next_lineage, from.member->name)))
        return {from, {}, Fate::Dropped};
    const bool is_read_only =
        from.property && std::ranges::any_of(plan.next_lineage, [&](const Definition* level) {
            return std::ranges::any_of(level->properties, [&](const Property& each) {
                return each.name == from.name() && !each.is_link();
            });
        });
    return {
        from,
        {},
        Fate::Lost,
        fmt::format(
            "{0} is {1} the new code, so its value would be lost; add TENON_DROPPED({2}) or "
            "TENON_RENAMED({2}, new_name) to {3}",
            title, is_read_only ? "read-only in" : "missing from", text_of(from.name()),
            plan.are_statics ? "a TENON_STATIC" : "its TENON_STATE, or take it in a restore hook")};
}

StatePlan::Route route_of(const StatePlan& plan, const StateItem& from, const StateItem* to) {
    const std::string title = plan.title_of(from);
    if (!to) return route_of_missing(plan, from, title);
    if (to->is(TN_MEMBER_FRESH)) return {from, *to, Fate::Dropped};
    const std::string to_start_afresh =
        fmt::format("TENON_FRESH({})", text_of(to->member ? to->member->name : to->name()));
    const bool are_kept = from.is(TN_MEMBER_KEPT) && to->is(TN_MEMBER_KEPT);
    if (are_kept && from.member->identity == to->member->identity &&
        (from.member->size == to->member->size || from.member->size == 0 ||
         to->member->size == 0)) // A manifest has no sizes.
        return {from, *to, Fate::Kept};
    if (are_kept || !from.shape() || !to->shape())
        return {from, *to, Fate::Lost,
                fmt::format("{} is kept, and its type has changed, or its compiler's options; "
                            "{}use {} for one reload",
                            title, from.shape() && to->shape() ? "carry it instead, or " : "",
                            to_start_afresh)};
    if (from.shape() == to->shape()) return {from, *to, Fate::Same};
    const std::string reason = why_not_convertible(*from.shape(), *to->shape(), Rules::State);
    if (reason.empty()) return {from, *to, Fate::Converted};
    if (reason.find("TENON_DROPPED") != std::string::npos)
        return {from, *to, Fate::Lost, fmt::format("{}: {}", title, reason)};
    return {
        from, *to, Fate::Lost,
        fmt::format("{} cannot be converted: {}; {}discard its whole value with {} for one reload",
                    title, reason, plan.are_statics ? "" : "take it in a restore hook, or ",
                    to_start_afresh)};
}

} // namespace

DefinitionsByName index_by_name(const Definitions& definitions) {
    DefinitionsByName index;
    for (const auto& definition : definitions) index.emplace(definition->name, definition.get());
    return index;
}

// A manifest may contain a cycle of parents, which is followed only once round.
Lineage lineage_within(const Definition& type, const DefinitionsByName& definitions) {
    Lineage lineage = {&type};
    while (lineage.size() <= limits::depth) {
        const auto parent = definitions.find(lineage.back()->parent);
        if (parent == definitions.end() || std::ranges::count(lineage, parent->second) > 0) break;
        lineage.push_back(parent->second);
    }
    return lineage;
}

StatePlan::StatePlan(std::string_view subject, Lineage old, Lineage next, bool of_statics)
    : name(subject), old_lineage(std::move(old)), next_lineage(std::move(next)),
      are_statics(of_statics), saves(std::ranges::any_of(old_lineage, &Definition::saves)),
      restores(std::ranges::any_of(next_lineage, &Definition::restores)) {
    std::vector<StateItem> items = state_items(old_lineage);
    std::erase_if(items, [](const StateItem& each) { return each.is(TN_MEMBER_FRESH); });
    const ItemPairs pairs(items, old_lineage, next_lineage);
    for (std::size_t i = 0; i < items.size(); ++i)
        routes.push_back(route_of(
            *this, items[i],
            pairs.partners[i] == ItemPairs::unpaired ? nullptr : &pairs.next[pairs.partners[i]]));
    for (std::size_t i = 0; i < pairs.next.size(); ++i)
        if (!pairs.is_taken[i] && (pairs.next[i].member || pairs.next[i].property->stored))
            added.push_back(pairs.next[i]);
}

std::string StatePlan::title_of(const StateItem& item) const {
    if (are_statics) return fmt::format("static {} of {}", text_of(item.name()), name);
    return fmt::format("{} {}.{}", item.property ? "stored property" : "member", name,
                       text_of(item.name()));
}

void StatePlan::check_nothing_is_lost() const {
    for (const Route& each : routes)
        if (is_refused(each)) fail(TN_MISMATCH, "{}", each.problem);
}

void StatePlan::check_nothing_is_kept() const {
    for (const Route& each : routes)
        if (each.from.is(TN_MEMBER_KEPT) && each.fate != Fate::Dropped)
            fail(TN_MISMATCH,
                 "{} is kept, and cannot be handed over to the isolated plugin's new process; use "
                 "TENON_FRESH({}), and give it its value in the constructor or a start hook",
                 title_of(each.from), text_of(each.from.name()));
}

TypePlan::TypePlan(const Lineage& old, const Lineage& next)
    : StatePlan(old.front()->name, old, next),
      moves(is_reloadable(old, old.front() != next.front()) &&
            is_reloadable(next, old.front() != next.front())),
      next_has_hooks(restores || std::ranges::any_of(next, [](const Definition* each) {
                         return each->start || each->stop;
                     })) {}

StatePlan plan_statics(std::string_view plugin, const Definitions& old, const Definitions& next) {
    const auto as_lineage = [](const Definitions& lists) {
        Lineage lineage;
        for (const auto& each : lists) lineage.push_back(each.get());
        return lineage;
    };
    return {plugin, as_lineage(old), as_lineage(next), true};
}

} // namespace tenon::core
