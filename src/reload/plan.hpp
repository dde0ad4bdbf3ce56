// What a reload does with the objects of one type. This is the one place that decides whether they
// move to the new code, and what becomes of each item of their state.
//
// A plan is made from definitions alone, and runs no code. So the same plan serves to compare two
// manifests, to refuse a file before it is loaded, and to move the objects.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "type/state_items.hpp"

namespace tenon::core {

using DefinitionsByName = std::unordered_map<std::string_view, const Definition*>;

DefinitionsByName index_by_name(const Definitions& definitions);

// Follows a type's parents for as long as they are among `definitions`.
Lineage lineage_within(const Definition& type, const DefinitionsByName& definitions);

// What becomes of the items of one version's state in another version. It serves for a type's
// objects and, with each list of statics as one definition, for a plugin's statics.
struct StatePlan {
    enum class Fate : std::uint8_t {
        Same,      // The value is carried, and has the same type in both versions.
        Converted, // The value is carried, if it fits its new type.
        Kept,      // The member is handed over as it is.
        Dropped,   // The new code has said that it does not want the value.
        Lost       // Only a restore hook can save the value.
    };

    struct Route {
        StateItem from;
        std::optional<StateItem> to;
        Fate fate;
        std::string problem{}; // Says why the value would be lost, and what to do.
    };

    // `subject` is the name that goes before each item's name in errors.
    StatePlan(std::string_view subject, Lineage old, Lineage next, bool of_statics = false);

    // Returns how errors refer to an item, such as "member demo.Tracker.mode_".
    std::string title_of(const StateItem& item) const;

    // Returns whether the reload must be refused for this route. A lost value is offered to the
    // restore hooks if there are any, and only running them shows whether they take it.
    bool is_refused(const Route& route) const noexcept {
        return route.fate == Fate::Lost && (!restores || route.from.is(TN_MEMBER_KEPT));
    }
    void check_nothing_is_lost() const;

    // Fails if an item is kept, since that cannot be handed over to another process.
    void check_nothing_is_kept() const;

    std::string_view name;
    Lineage old_lineage;
    Lineage next_lineage;
    bool are_statics;
    bool saves;    // The old code has a save hook.
    bool restores; // The new code has a restore hook.

    std::vector<Route> routes;    // There is one for each old item that is not fresh.
    std::vector<StateItem> added; // These are the new items that no route leads to.
};

// An ancestor that a lineage leaves out is assumed not to keep the objects from moving.
struct TypePlan : StatePlan {
    TypePlan(const Lineage& old, const Lineage& next);

    // Fails if the objects would move, and part of their state would be lost.
    void check_nothing_is_lost() const {
        if (moves) StatePlan::check_nothing_is_lost();
    }

    // True if the objects get new states and run the new code. If false, they stay on the old code
    // for good.
    bool moves;

    bool next_has_hooks; // The new code has a start, stop or restore hook.
};

// Returns the plan for the statics of the plugin called `plugin`.
StatePlan plan_statics(std::string_view plugin, const Definitions& old, const Definitions& next);

} // namespace tenon::core
