// Moving one class's objects to new code. During the move each object has two states. The one that
// it is not using is its "spare": that is the new state until the swap, and the old state after it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "reload/carry.hpp"
#include "reload/keeper.hpp"

namespace tenon::core {

// reload.cpp calls these functions in the order in which they are declared. The class's gate must
// be closed for all of them except destroy_spares().
class ClassMove {
public:
    // The move tells the keeper of its progress.
    ClassMove(Class& of, const TypePlan& plan, Keeper& keeper);
    ClassMove(const ClassMove&) = delete;
    ClassMove& operator=(const ClassMove&) = delete;
    ~ClassMove();

    const std::string& type_name() const noexcept { return class_.type.name; }
    const Class& moved_class() const noexcept { return class_; }
    std::size_t size() const noexcept { return objects_.size(); }

    // Takes a reference to each live object of the class that the move does not have yet. Returns
    // false if there is none.
    bool add_objects();

    // Reads the objects' data ahead of carry_data(), while the old code is still set up. This step
    // is optional. Like carry_data(), it returns false early if a hook has started an object again;
    // stop that object, and call it again.
    bool pack_data();

    void set_destination(Layout& next) noexcept;
    void construct_new_states();
    bool carry_data();

    // Call this before a hook calls one of the objects, once any data has been read. Data that has
    // only been packed is then read again.
    void note_call(Object& object);

    // Refuses the move if such a call has changed data that had already been carried over.
    void check_nothing_changed();

    // Refuses the move if the new code does not fit how the objects are used. This comes last,
    // because the hooks that have run may have bound interfaces, connected and made functions.
    void check(const std::vector<linker::Extent>& departing);

    // Exchanges the objects' states with the spares, and the class's code with the other version's.
    // Either confirm() follows, or a second swap() that undoes the first.
    void swap() noexcept;
    void confirm() noexcept;

    // If the move has failed, call this before the gate reopens. Functions that were made for the
    // new states can then no longer run, and neither can bindings that only the new code fits.
    void revoke_spares() const noexcept;

    // Destroys the spare states. `entry` must be inside a gate of their code.
    void destroy_spares(const Entry& entry) noexcept;

private:
    void index_objects();
    void free_spare(Object& object, void* state) const noexcept;

    Class& class_;
    SharedPtr<Layout> spare_layout_;
    StateCarrier carrier_;
    Keeper& keeper_;
    std::vector<Bindings::Replacement> spare_slots_;

    // These three have one element for each object.
    std::vector<Object*> objects_;
    std::vector<void*> spares_;
    std::vector<StateCarrier::Parcel> parcels_; // It is empty unless pack_data() has run.

    std::size_t carried_ = 0;                         // The first objects, this many, are done.
    std::map<const Object*, std::size_t> indices_;    // It is filled only when it is needed.
    std::set<std::size_t> stale_parcels_;             // These objects were called after packing.
    std::map<Object*, std::string> data_before_call_; // These were called after being carried.
};

} // namespace tenon::core
