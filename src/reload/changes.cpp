#include "reload/changes.hpp"

#include <map>

#include <tenon/type.h>

#include "plugin/inspect.hpp"
#include "reload/summary.hpp"
#include "value/matching.hpp"

namespace tenon::core {
namespace {

// Lists a type's members together with those that it inherits within its plugin, so that a member
// that only moves between those levels does not count as a change.
struct Outline {
    struct Member {
        const Shape* shape = nullptr;
        const Property* property = nullptr;
        bool is_of_interface = false;
        bool is_signal = false;
    };

    Outline(const Lineage& lineage, const DefinitionsByName& known) {
        const Definition& type = *lineage.front();
        has_objects = !type.is_interface() && !(type.traits & TN_TRAIT_ABSTRACT);
        for (const Definition* level : lineage) {
            add(*level, known);
            ancestors += (ancestors.empty() ? "" : ", ") + level->parent;
        }
        for (const tn_quark each : type.manifests) members["place in manifest " + text_of(each)];
    }

    void add(const Definition& level, const DefinitionsByName& known) {
        const auto note = [&](const char* kind, tn_quark name, Member member) {
            members.try_emplace(fmt::format("{} {}", kind, text_of(name)), member);
        };
        for (const Implementation& each : level.implementations) {
            note("interface", each.interface, {nullptr, nullptr, true});
            for (const auto* methods : {&each.methods, &each.fallbacks})
                for (const Method& method : *methods)
                    members.try_emplace(fmt::format("method {} of {}", text_of(method.name),
                                                    text_of(each.interface)),
                                        Member{&method.callable.shape(), nullptr, true});
            // The interface's signals are the type's too.
            if (const auto found = known.find(text_of(each.interface)); found != known.end())
                for (const Signal& signal : found->second->signals)
                    note("signal", signal.name, {signal.shape, nullptr, false, true});
        }
        for (const Method& each : level.own_methods)
            note("method", each.name, {&each.callable.shape()});
        for (const Signal& each : level.signals)
            note("signal", each.name, {each.shape, nullptr, false, true});
        for (const Property& each : level.properties)
            note(each.is_link() ? "link" : "property", each.name, {each.shape, &each});
    }

    bool has_objects = false;
    std::string ancestors;
    std::map<std::string, Member> members;
};

class Comparison {
public:
    // `others` are the plugins that are replaced at the same time.
    explicit Comparison(std::span<const ManifestPair> others) : others_(others) {}

    void compare_plugins(const Manifest& old, const Manifest& next) {
        if (old.name != next.name)
            add(TN_EFFECT_BREAKS, "it is another plugin: {}, not {}", next.name, old.name);
        compare_needs(old, next);
        compare_helpers(old.helpers, next.helpers);
        compare_boxes(old, next);
        add_remarks(plan_statics(old.name, old.statics, next.statics));
        const DefinitionsByName own_before = index_by_name(old.types);
        const DefinitionsByName own_after = index_by_name(next.types);
        DefinitionsByName before = own_before;
        DefinitionsByName after = own_after;
        for (const auto& [other_old, other] : others_) {
            before.merge(index_by_name(other_old->types));
            after.merge(index_by_name(other->types));
        }
        walk(own_before, own_after, [&](std::string_view name, const auto* was, const auto* is) {
            type_ = name;
            if (!was) return add(TN_EFFECT_NONE, "the type is new");
            if (!is)
                return add(TN_EFFECT_STAYS,
                           "the type is gone, and its objects stay on the old code");
            if ((*was)->is_singleton != (*is)->is_singleton)
                add(TN_EFFECT_BREAKS, "it is {} a singleton",
                    (*is)->is_singleton ? "now" : "no longer");
            const TypePlan plan(lineage_within(**was, before), lineage_within(**is, after));
            compare_types(plan, Outline(plan.old_lineage, before),
                          Outline(plan.next_lineage, after));
        });
    }

    std::vector<Change> changes;

private:
    void compare_needs(const Manifest& old, const Manifest& next) {
        const auto needs_of = [](const Manifest& manifest) {
            std::map<std::string, std::string> needs;
            for (const Need& each : manifest.needs) needs[each.plugin] += each.versions.text();
            return needs;
        };
        walk(needs_of(old), needs_of(next), [&](const auto& name, const auto* was, const auto* is) {
            if (!is)
                add(TN_EFFECT_NONE, "it no longer needs {}", name);
            else if (!was || *was != *is)
                add(TN_EFFECT_NONE, "it now needs {}{}{}", name, is->empty() ? "" : " ", *is);
        });
        for (const Need& need : next.needs)
            for (const auto& [other_old, other] : others_)
                if (other->name == need.plugin && !need.versions.contains(other->version))
                    add(TN_EFFECT_BREAKS, "it needs {} {}, and that becomes version {}",
                        need.plugin, need.versions.text(), other->version);
    }

    // Calls `visit` for each key of either map, in order, with a pointer to its value in each map.
    // A pointer is null if that map lacks the key.
    template <class Map, class Visit>
    static void walk(const Map& old, const Map& next, Visit visit) {
        using Pointer = const typename Map::mapped_type*;
        std::map<typename Map::key_type, std::pair<Pointer, Pointer>> both;
        for (const auto& [key, value] : old) both[key].first = &value;
        for (const auto& [key, value] : next) both[key].second = &value;
        for (const auto& [key, pair] : both) visit(key, pair.first, pair.second);
    }

    void compare_helpers(const HelperSignatures& old, const HelperSignatures& next) {
        const auto types_in = [](std::string_view text) { return text.substr(0, text.find(' ')); };
        walk(old, next, [&](const std::string& name, const auto* was, const auto* is) {
            if (!was)
                add(TN_EFFECT_NONE, "helper {} is new", name);
            else if (!is)
                add(TN_EFFECT_BREAKS, "helper {} is gone", name);
            else if (*was != *is)
                add(types_in(*was) == types_in(*is) ? TN_EFFECT_NONE : TN_EFFECT_BREAKS,
                    "helper {} changes from {} to {}", name, *was, *is);
        });
    }

    void compare_boxes(const Manifest& old, const Manifest& next) {
        for (const auto& each : old.boxes)
            if (const auto namesake = next.boxes.lower_bound({each.first, 0});
                !next.boxes.contains(each) && namesake != next.boxes.end() &&
                namesake->first == each.first)
                add(TN_EFFECT_BREAKS, "the boxed type {} is laid out differently", each.first);
    }

    void add_remarks(const StatePlan& plan) {
        for (const Remark& each : summarise(plan))
            add(each.is_refusal ? TN_EFFECT_BREAKS : TN_EFFECT_NONE, "{}", each.text);
    }

    // Returns the type of the value that the old objects have for the parameter, or null.
    static const Shape* old_shape_of(const Parameter& parameter, const TypePlan& plan) {
        const auto& old = plan.old_lineage.front()->parameters;
        if (const auto same = std::ranges::find(old, parameter.name, &Parameter::name);
            same != old.end())
            return same->shape;
        const auto holds_it = [&](const StateItem& item) {
            return item.is_called(parameter.name) ||
                   item.is_called(find_quark(text_of(parameter.name) + '_'));
        };
        for (const StatePlan::Route& each : plan.routes)
            if (holds_it(each.from) || (each.to && holds_it(*each.to))) return each.from.shape();
        return nullptr;
    }

    void compare_parameters(const TypePlan& plan) {
        const Definition& next = *plan.next_lineage.front();
        for (const Parameter& each : next.parameters) {
            if (const Shape* const old = old_shape_of(each, plan)) {
                if (const std::string why = why_not_convertible(*old, *each.shape, Rules::State);
                    !why.empty())
                    add(TN_EFFECT_BREAKS, "the constructor's argument {} changes: {}",
                        text_of(each.name), why);
                continue;
            }
            const auto property = std::ranges::find(next.properties, each.name, &Property::name);
            const bool may_be_left_out =
                each.shape->form == Shape::Form::Optional ||
                (property != next.properties.end() && property->default_value);
            add(may_be_left_out ? TN_EFFECT_NONE : TN_EFFECT_BREAKS,
                "the constructor's argument {} is new{}", text_of(each.name),
                may_be_left_out ? "" : ", and is neither optional nor has a default");
        }
    }

    void compare_types(const TypePlan& plan, const Outline& old, const Outline& next) {
        const bool moves = old.has_objects && plan.moves;
        if (old.ancestors != next.ancestors)
            add(TN_EFFECT_BREAKS, "its ancestors change from {} to {}", old.ancestors,
                next.ancestors);
        if (old.has_objects && !next.has_objects) add(TN_EFFECT_BREAKS, "it is now abstract");
        if (old.has_objects && !moves)
            add(TN_EFFECT_STAYS, "it is not reloadable, so its objects stay on the old code");
        if (moves && plan.saves && !plan.restores)
            plan.added.empty()
                ? add(TN_EFFECT_BREAKS, "it has a save hook, and the new code has no restore hook")
                : add(TN_EFFECT_NONE,
                      "what its save hook puts must go to added members of the same names");
        compare_parameters(plan);
        walk(old.members, next.members,
             [&](const std::string& what, const auto* was, const auto* is) {
                 // The plan speaks for the stored properties of objects that move.
                 const auto is_stored = [](const auto* member) {
                     return !member || (member->property && member->property->stored);
                 };
                 if (!moves || !is_stored(was) || (!was && !is_stored(is)))
                     compare_members(what, was, is);
             });
        if (moves) add_remarks(plan);
    }

    // `was` is null if the member is new, and `is` if it is gone.
    void compare_members(const std::string& what, const Outline::Member* was,
                         const Outline::Member* is) {
        if (!was) return add(TN_EFFECT_NONE, "{} is new", what);
        if (is && was->shape != is->shape) {
            const Shape& from = *(was->is_signal ? was : is)->shape;
            const Shape& to = *(was->is_signal ? is : was)->shape;
            if (why_not_convertible(from, to, Rules::Call).empty() &&
                (!was->property || why_not_convertible(to, from, Rules::Call).empty()))
                return add(TN_EFFECT_NONE,
                           "{} changes, and is converted for those who know it as it was", what);
        }
        const std::string difference = describe(*was, is);
        if (difference.empty()) return;
        const bool is_message_edit =
            is && !was->property && was->shape->brief() == is->shape->brief();
        if ((was->is_of_interface || is_message_edit) && !others_.empty())
            add(TN_EFFECT_NONE, "{} {}; only the plugins replaced with it may have used it", what,
                difference);
        else
            add(TN_EFFECT_BREAKS, "{} {}", what, difference);
    }

    // Returns how a member has changed, or nothing if it has not. `is` is null if the member is
    // gone.
    static std::string describe(const Outline::Member& was, const Outline::Member* is) {
        if (!is) return "is gone";
        const auto form = [](const Outline::Member& member) {
            const bool is_weak = member.property && member.property->kind == TN_MEMBER_WEAK_LINK;
            return (is_weak ? "weak " : "") + (member.shape ? member.shape->brief() : "");
        };
        if (form(was) != form(*is))
            return fmt::format("changes from {} to {}", form(was), form(*is));
        if (was.shape != is->shape) {
            const std::string reason = why_not_convertible(*is->shape, *was.shape, Rules::Call);
            return "changes: " + (reason.empty()
                                      ? why_not_convertible(*was.shape, *is->shape, Rules::Call)
                                      : reason);
        }
        if (!was.property) return {};
        if (was.property->is_writable() && !is->property->is_writable()) return "becomes read-only";
        return was.property->is_readable() && !is->property->is_readable() ? "becomes write-only"
                                                                           : "";
    }

    template <class... Args>
    void add(tn_effect effect, fmt::format_string<Args...> format, Args&&... args) {
        changes.push_back({effect, type_, fmt::format(format, std::forward<Args>(args)...)});
    }

    std::span<const ManifestPair> others_;
    std::string type_;
};

} // namespace

std::vector<Change> find_changes(const Manifest& old, const Manifest& next,
                                 std::span<const ManifestPair> others) {
    Comparison comparison(others);
    comparison.compare_plugins(old, next);
    return std::move(comparison.changes);
}

} // namespace tenon::core

tn_status tn_manifest_joint_changes(const tn_manifest* const* next, const tn_manifest* const* old,
                                    size_t count, size_t index, const tn_change* const** list,
                                    tn_error** error) noexcept {
    using namespace tenon::core;
    const auto describe = [](const std::vector<Change>& changes) {
        std::vector<tn_change> items;
        items.reserve(changes.size());
        for (const Change& each : changes)
            items.push_back({sizeof(tn_change), each.effect, each.type.c_str(), each.text.c_str()});
        return items;
    };
    return guard(error, [&] {
        require(list, "the list");
        if (index >= count) fail(TN_INVALID_ARGUMENT, "there is no plugin at index {}", index);
        std::vector<ManifestPair> all;
        all.reserve(count);
        for (std::size_t i = 0; i < count; ++i)
            all.emplace_back(
                &require((&require(old, "the old array"))[i], "the old manifest").parsed,
                &require((&require(next, "the new array"))[i], "the new manifest").parsed);
        std::swap(all[index], all.front());
        std::vector<Change> changes =
            find_changes(*all.front().first, *all.front().second, std::span(all).subspan(1));
        if (const auto& obstacle = next[index]->obstacle_to_loading_again;
            obstacle && old[index]->obstacle_to_loading_again)
            changes.insert(changes.begin(), {TN_EFFECT_BREAKS, "", obstacle->with_remedy()});
        *list = make_described_list<tn_change>(std::move(changes), describe);
    });
}

tn_status tn_manifest_changes_from(const tn_manifest* next, const tn_manifest* old,
                                   const tn_change* const** list, tn_error** error) noexcept {
    return tn_manifest_joint_changes(&next, &old, 1, 0, list, error);
}
