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
    // Finds the types in other binaries that inherit replaced code (the heirs), and makes a new
    // class for each. It waits until `deadline` for the exclusive right to change those binaries.
    // If `may_move` is given, only the objects of the classes that it accepts move.
    AffectedClasses(tn_runtime& runtime, const Replacements& replacements,
                    Clock::time_point deadline,
                    const std::function<bool(const Class&)>& may_move = {});
    AffectedClasses(const AffectedClasses&) = delete;
    AffectedClasses& operator=(const AffectedClasses&) = delete;

    // Each heir has an old and a new class. This removes whichever is not current, if it is unused.
    // The gates must be open.
    ~AffectedClasses();

    // Returns the classes whose objects get new states, including those that have no objects now.
    const std::vector<Class*>& moving() const noexcept { return moving_; }
    bool is_moving(const tn_gate* gate) const noexcept;

    // Returns the arenas whose pending work must end before the objects move: the moving classes,
    // and the arenas of the tasks and functions that plugins' own threads make.
    const std::vector<const Arena*>& arenas_with_work() const noexcept { return with_work_; }

    const ClassesByType& successors() const noexcept { return successors_; }

    // Returns all the gates that the reload closes, sorted by address.
    const std::vector<tn_gate*>& gates() const noexcept { return gates_; }
    bool has_gate(const tn_gate* gate) const noexcept;

    // Returns true if an heir's class has been built since the constructor looked for heirs, so
    // that gates() lacks its gate. No more can be built once the gates are closed.
    bool has_missed_an_heir();

    // Returns the other plugins whose types inherit from the replaced plugins. A hold on any of
    // them keeps the reload waiting.
    const std::vector<tn_plugin*>& heirs_plugins() const noexcept { return heirs_plugins_; }

    static bool has_objects(const Class& of) noexcept { return of.peek() && of.pool.size() > 0; }

    // Returns the definitions that the class which replaces `old` is expected to be made of. `old`
    // must have been built.
    Lineage next_lineage(const Class& old) const;

    // Returns the plan for the objects of `old`. It reads only definitions, so it builds no class
    // and runs no code.
    TypePlan early_plan(const Class& old) const;

    // Builds the class that replaces `old`, and returns its layout. Call it inside an
    // UnpublishedScope of successors(), so that this thread finds the new classes of its ancestors.
    Layout& build_successor(const Class& old);

    // Gives the new classes the interfaces that were added to the old classes after registration,
    // except those that the replaced code added. A new class is built for this even if its type has
    // no objects.
    void carry_additions();

    // Returns true if objects will go on running the generation's code after the reload.
    bool has_objects_that_stay(const Generation& old) const noexcept;

    // Returns the address range of each old generation whose code no object will run after the
    // reload.
    std::vector<linker::Extent> departing_code() const;

    // Makes each heir's new class the current class of its type. It skips an heir whose objects
    // have moved, because the move has given the new layout to the old class, which stays current.
    void publish_heirs() noexcept;

    // Records in the registry the interfaces that carry_additions() has added to the new classes.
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
    std::map<const Layout*, bool> inherits_; // Caches the results of inherits_old_code().

    std::vector<Class*> old_; // The old generations' classes, followed by `heirs_`.
    std::vector<Class*> heirs_;
    std::vector<Class*> heirs_successors_;
    std::vector<Class*> published_;
    std::vector<Class*> moving_; // Sorted by address.
    std::vector<const Arena*> with_work_;
    ClassesByType successors_;
    std::vector<tn_gate*> gates_;
    // Keeps alive the newer definitions of ancestors that next_lineage() has returned pointers to.
    mutable Definitions later_ancestors_;
    std::vector<std::pair<Class*, tn_quark>> additions_;
};

} // namespace tenon::core
