// Before an isolated plugin is reloaded, its old process says which code and which objects it has:
// that is its survey. From it the new process works out the plans, as a reload within one process
// does from the classes.
#pragma once

#include "plugin/plugin.hpp"
#include "reload/plan.hpp"

namespace tenon::core {

// Returns the plugins that a child process has loaded.
std::vector<tn_plugin*> loaded_plugins(tn_runtime& runtime);

// Returns the old process's survey.
OwnedValue take_survey(tn_runtime& runtime);

// The new process's view of a survey.
class Survey {
public:
    // Fails if objects or statics of the old process would lose part of their state.
    Survey(tn_runtime& runtime, const tn_plugin& isolated, tn_value survey);

    struct MovingType {
        const tn_type* type;
        TypePlan plan;
        bool has_objects;
    };
    using Name = std::pair<std::string, std::string>; // A plugin's name, and a type's.

    // Tells the old process which types' objects move, and which of their items are not wanted.
    OwnedValue instructions() const;

    std::map<Name, MovingType> types;
    std::map<std::string, StatePlan> statics;

private:
    void plan_type(tn_runtime& runtime, const Name& name, bool has_objects);

    std::list<Manifest> manifests_; // These are the old code's, and the plans point into them.
    DefinitionsByName old_types_;
};

// The old process's view of Survey::instructions().
class Instructions {
public:
    explicit Instructions(tn_value instructions);

    bool moves(const Class& of) const { return unwanted_.contains({of.type.plugin, of.name}); }

    // Returns the indices of the routes whose values the new code does not want. For the plugin's
    // statics, `type` is empty. Returns null if the new code wants nothing of that type or plugin.
    const std::set<std::size_t>* unwanted(const std::string& plugin, const std::string& type) const;

private:
    std::map<Survey::Name, std::set<std::size_t>> unwanted_;
};

} // namespace tenon::core
