#include "reload/summary.hpp"

#include "convert/parse.hpp"
#include "value/format.hpp"
#include "value/matching.hpp"

namespace tenon::core {
namespace {

using Fate = StatePlan::Fate;

std::string noun_for(const StatePlan& plan, const StateItem& item) {
    return fmt::format("{} {}",
                       plan.are_statics ? "static"
                       : item.property  ? "property"
                                        : "member",
                       text_of(item.name()));
}

// Returns the item's default as the definition gives it, or nothing if that does not.
std::optional<std::string> declared_default(const StateItem& item) {
    if (item.property && item.property->default_value)
        return format(item.property->default_value->get());
    if (!item.member || !item.shape()) return std::nullopt;
    const auto found = item.member_type->initial_values.find(item.member->name);
    if (found == item.member_type->initial_values.end()) return std::nullopt;
    std::optional<std::string> text;
    guard(nullptr, [&] { text = format(parse(found->second, *item.shape()).get()); });
    return text;
}

std::string describe_default(const StateItem& from, const StateItem& to, const FirstValues& old,
                             const FirstValues& next) {
    std::optional<std::string> before = declared_default(from);
    std::optional<std::string> after = declared_default(to);
    if (from.member && to.member && old.contains(from.member->name) &&
        next.contains(to.member->name)) {
        before = old.at(from.member->name);
        after = next.at(to.member->name);
    }
    if (!before || !after || before == after) return {};
    // A duration is written in its own unit, which may have changed.
    if (to.shape()->is_time())
        guard(nullptr, [&] { before = format(parse(*before, *to.shape()).get()); });
    if (before == after) return {};
    const char* const quote = to.shape()->form == Shape::Form::String ? "\"" : "";
    return fmt::format(
        "has the default {0}{1:.60}{0} instead of {0}{2:.60}{0}, which only new objects get", quote,
        *after, *before);
}

std::string describe_fate(const StatePlan::Route& route) {
    if (!route.to)
        return route.fate == Fate::Dropped ? "is dropped" : "is gone; a restore hook must take it";
    const Shape* const from = route.from.shape();
    const Shape* const to = route.to->shape();
    switch (route.fate) {
    case Fate::Same: return route.to->is(TN_MEMBER_KEPT) ? "is kept" : "";
    case Fate::Converted: return "is converted: " + describe_conversion(*from, *to, Rules::State);
    case Fate::Kept: return "is kept";
    case Fate::Dropped: return "starts afresh";
    case Fate::Lost: break;
    }
    if (to && to->brief() == from->brief())
        return "cannot be converted, so a restore hook must take it: " +
               why_not_convertible(*from, *to, Rules::State);
    return fmt::format("changes from {} to {}; a restore hook must take it", from->brief(),
                       to ? to->brief() : "a kept member");
}

} // namespace

std::vector<Remark> summarise(const StatePlan& plan, const FirstValues& old,
                              const FirstValues& next) {
    std::vector<Remark> remarks;
    const auto add = [&](const StateItem& item, const std::string& what) {
        if (!what.empty()) remarks.push_back({noun_for(plan, item) + ' ' + what});
    };
    for (const StatePlan::Route& each : plan.routes) {
        if (plan.is_refused(each)) {
            remarks.push_back({each.problem, true});
            continue;
        }
        if (each.to && each.to->name() != each.from.name())
            add(each.from, "is renamed to " + text_of(each.to->name()));
        add(each.from, describe_fate(each));
        if (each.to && (each.fate == Fate::Same || each.fate == Fate::Converted))
            add(*each.to, describe_default(each.from, *each.to, old, next));
    }
    for (const StateItem& each : plan.added)
        add(each, each.is(TN_MEMBER_FRESH) ? "starts afresh" : "is added");
    return remarks;
}

} // namespace tenon::core
