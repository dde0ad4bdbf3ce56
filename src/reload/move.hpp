// Moving one class's objects to new code. During the move each object has two states. The one that
// it is not using is its "spare": that is the new state until the swap, and the old state after it.
#pragma once

#include <vector>

#include "reload/carry.hpp"

namespace tenon::core {

// reload.cpp calls these functions in the order in which they are declared. The class's gate must
// be closed for all of them except destroy_spares().
class ClassMove {
public:
    // Takes a reference to each of the class's live objects.
    ClassMove(Class& of, Layout& next, const TypePlan& plan);
    ClassMove(const ClassMove&) = delete;
    ClassMove& operator=(const ClassMove&) = delete;
    ~ClassMove();

    const std::string& type_name() const noexcept { return class_.name; }
    std::size_t size() const noexcept { return objects_.size(); }

    void construct_new_states();
    void carry_data() const;

    // Refuses the move if the new code does not fit how the objects are used. This comes last,
    // because the hooks that have run may have bound interfaces, connected and made functions.
    void check();

    // Exchanges the objects' states with the spares, and the class's code with the other version's.
    // confirm() or undo() must follow.
    void swap() noexcept;
    void start();
    void confirm() noexcept;
    void undo() noexcept;

    // If the move has failed, call this before the gate reopens. Functions that were made for the
    // new states can then no longer run.
    void revoke_spares() const noexcept;

    // Stops and destroys the spare states. `entry` must be inside a gate of their code.
    void destroy_spares(const Entry& entry) noexcept;

private:
    void free_spare(Object& object, void* state) const noexcept;

    Class& class_;
    SharedPtr<Layout> spare_layout_;
    const StateCarrier carrier_;
    std::vector<Bindings::Replacement> spare_slots_;

    // These three have one element for each object.
    std::vector<Object*> objects_;
    std::vector<void*> spares_;
    std::vector<std::size_t> started_levels_; // It counts the spare's levels that need stopping.
};

} // namespace tenon::core
