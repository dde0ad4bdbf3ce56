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
    // `keeper` is told of each object that is reached, so that a long move is not mistaken for a
    // stuck hook.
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

    // Returns true if a hook has called an object whose data pack_data() had already read.
    bool has_stale_data() const noexcept { return !stale_parcels_.empty(); }

    void set_destination(Layout& next) noexcept;
    void construct_new_states();
    bool carry_data();

    // Call this before a hook calls `object`, since the call may change data that has been read.
    // Data that was only packed is read again later, and data that was carried over is noted for
    // check_nothing_changed().
    void note_call(Object& object);

    // Fails if a call that note_call() was told of has changed data that was already carried over.
    void check_nothing_changed();

    // Fails if the new code does not fit how the objects are used; callers whose code lies in
    // `departing` do not count. This is the last check, because the hooks that have run may have
    // bound interfaces, connected handlers and made functions.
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

    // These three vectors are parallel: the same index stands for the same object.
    std::vector<Object*> objects_;
    std::vector<void*> spares_;
    std::vector<StateCarrier::Parcel> parcels_; // Empty unless pack_data() has run.

    std::size_t carried_ = 0;                      // How many objects carry_data() has done.
    std::map<const Object*, std::size_t> indices_; // Indices into `objects_`, filled on demand.
    std::set<std::size_t> stale_parcels_;          // Indices of objects called after packing.
    // For each object that a hook called after its data was carried over, that data as text.
    std::map<Object*, std::string> data_before_call_;
};

} // namespace tenon::core
