// The classes that a reload affects, and the classes that succeed them.
//
// A type of another plugin, or of the host, that inherits replaced code is an "heir". Its own code
// stays, but it gets a new class that is built on the new code, and its objects move like any
// other.
#pragma once

#include "reload/plan.hpp"
#include "reload/replacements.hpp"
#include "type/build.hpp"
#include "type/unpublished.hpp"

namespace tenon::core {

class AffectedClasses {
public:
    // Finds the heirs, takes the turn at changing their binaries, and gives them successors.
    AffectedClasses(tn_runtime& runtime, const Replacements& replacements,
                    Clock::time_point deadline);
    AffectedClasses(const AffectedClasses&) = delete;
    AffectedClasses& operator=(const AffectedClasses&) = delete;

    // Removes the heirs' classes that are no longer needed. The gates must be open.
    ~AffectedClasses();

    // These are the classes whose objects move, including those that have none at present.
    const std::vector<Class*>& moving() const noexcept { return moving_; }
    bool is_moving(const tn_gate* gate) const noexcept;

    // These are the arenas whose pending work must end before the objects move: the moving classes,
    // and those of the tasks and functions that plugins' own threads make.
    const std::vector<const Arena*>& arenas_with_work() const noexcept { return with_work_; }

    const ClassesByType& successors() const noexcept { return successors_; }

    // These are all the gates that the reload closes, sorted by address.
    const std::vector<tn_gate*>& gates() const noexcept { return gates_; }
    bool has_gate(const tn_gate* gate) const noexcept;

    // Returns true if a type that inherits the old code has first been used since the constructor
    // ran. Behind closed gates, that can no longer happen.
    bool has_missed_an_heir();

    // These are the plugins that have heirs. A hold on any of them keeps the reload waiting.
    const std::vector<tn_plugin*>& heirs_plugins() const noexcept { return heirs_plugins_; }

    static bool has_objects(const Class& of) noexcept { return of.peek() && of.pool.size() > 0; }

    // Returns the definitions that the successor of a built class is expected to be made of.
    Lineage next_lineage(const Class& old) const;

    // Plans from the definitions alone, and runs no code.
    TypePlan early_plan(const Class& old) const;

    // Builds the successor, and gives it the interfaces that were added to the old classes. Call it
    // inside an UnpublishedScope of the successors.
    Layout& build_successor(const Class& old);

    // Does that for each class that has had interfaces added, whether or not it has objects.
    void carry_additions();

    // Returns true if objects will go on running the generation's code after the reload.
    bool has_objects_that_stay(const Generation& old) const noexcept;

    // Returns the code that nothing will run after the reload.
    std::vector<linker::Extent> departing_code() const;

    // Makes the heirs' types lead to their new classes, unless the old class has been moved.
    void publish_heirs() noexcept;

    // Records in the registry the interfaces that the new classes have been given.
    void note_additions() const noexcept;

private:
    std::vector<SharedPtr<Owner>> inheriting_owners() const;
    tn_plugin* plugin_of(const Owner& owner) const;
    void find_heirs(Clock::time_point deadline);
    bool inherits_old_code(Layout& layout);
    const Definition& next_definition(const Layout& level) const;
    void add_missing_interfaces(const Class& old);
    void collect_gates();

    tn_runtime& runtime_;
    const Replacements& replacements_;

    std::optional<Turn> host_turn_;
    std::list<tn_plugin::Change> heirs_changes_;
    std::vector<tn_plugin*> heirs_plugins_;
    std::vector<SharedPtr<Owner>> heirs_owners_;
    std::map<const Layout*, bool> inherits_; // It caches inherits_old_code().

    std::vector<Class*> old_; // These are the old generations' classes, and then the heirs.
    std::vector<Class*> heirs_;
    std::vector<Class*> heirs_successors_;
    std::vector<Class*> published_;
    std::vector<Class*> moving_; // They are sorted by address.
    std::vector<const Arena*> with_work_;
    ClassesByType successors_;
    std::vector<tn_gate*> gates_;
    mutable Definitions later_ancestors_; // It keeps those that next_lineage() has returned.
    std::vector<std::pair<Class*, tn_quark>> additions_;
};

} // namespace tenon::core
