// Moving one class's objects to new code. During the move each object has two states. The one that
// it is not using is its "spare": that is the new state until the swap, and the old state after it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "object/state.hpp"
#include "plugin/file_protection.hpp"
#include "reload/backlog.hpp"
#include "reload/carry.hpp"
#include "reload/connections.hpp"
#include "reload/keeper.hpp"
#include "reload/summary.hpp"

namespace tenon::core {

// reload.cpp calls these functions in the order in which they are declared. The class's gate must
// be closed for all of them except the last two.
class ClassMove {
public:
    // The move reports progress to `keeper` after each object, so that the keeper does not mistake
    // a long move for a stuck hook.
    ClassMove(Class& of, const TypePlan& plan, const OldCode& old_code, Keeper& keeper);
    ClassMove(const ClassMove&) = delete;
    ClassMove& operator=(const ClassMove&) = delete;
    ~ClassMove();

    const std::string& type_name() const noexcept { return class_.type.name; }
    const Class& moved_class() const noexcept { return class_; }
    std::size_t size() const noexcept { return objects_.size(); }

    // Returns how many of the objects are proxies whose process has died. Call it before swap().
    std::size_t count_dead() const noexcept;

    // Returns the new code's layout. Call it between set_destination() and swap().
    const Layout& destination() const noexcept { return *spare_layout_; }

    // Adds to the move, and retains, each existing object of the class that has not been added yet.
    // Returns false if it adds nothing.
    bool add_objects();

    // Reads the objects' stored properties and saved values into `parcels_`, so that carry_data()
    // can run after the old code's shutdown hook. This step is optional. Both functions return
    // false early if a hook's call has restarted a stopped object; stop that object, and then call
    // the function again.
    bool pack_data();

    // Returns true if a hook has called an object whose data pack_data() had already read.
    bool has_stale_data() const noexcept { return !stale_parcels_.empty(); }

    // `may_move` is as for StateCarrier::set_destination(). `may_close` says that the old or the
    // new code has a call that closes a descriptor.
    void set_destination(Layout& next, bool may_move, bool may_close);
    void construct_new_states();
    bool carry_data();

    // Call this before a hook calls `object`, since the call may change data that the move has
    // already read. If only pack_data() has read the data, carry_data() reads it again. If
    // carry_data() has copied it to the new state, it is recorded for check_nothing_changed().
    void note_call(Object& object);

    // Fails if a hook has changed an object's data after it was copied to the new state, since the
    // change would be lost. Only objects that were passed to note_call() are checked.
    void check_nothing_changed();

    // Fails if the new code lacks something that the objects' bindings, connections or links need,
    // or if a function still points into an old state. Bindings that are used only by the code in
    // `departing`, which the reload replaces, need not fit. This check comes last, because hooks
    // may have bound interfaces, connected handlers and made functions.
    // `backlog` gets the emissions that the new code could not take.
    void check(const std::vector<linker::Extent>& departing, const NextLayout& next_of,
               Backlog& backlog);

    // Says what the move does with the objects' state. Call it between carry_data() and swap().
    std::vector<Remark> summarise() const;

    // Exchanges the objects' states with the spares, and the class's code with the other version's.
    // Either confirm() follows, or a second swap() that undoes the first.
    void swap() noexcept;

    // Fails if a library's handle that an object keeps still points to that object's old state.
    // Call it after the start hooks, which may have given the library a new pointer. A type with a
    // restore hook is trusted to have done so.
    void check_kept_handles() const;

    void confirm() noexcept;

    // If the move has failed, call this before the gate reopens. Functions that were made for the
    // new states can then no longer run, and neither can bindings that only the new code fits.
    void revoke_spares() const noexcept;

    // Returns the code that the spare states belong to, or null before set_destination().
    const Owner* owner_of_spares() const noexcept {
        return spare_layout_ ? &spare_layout_->owner() : nullptr;
    }

    // Destroys the spare states. `entry` must be a call into the generation that the spares belong
    // to: the old generation if the reload has succeeded, and otherwise the new generation.
    // `files` keeps the destructors from closing a descriptor that both states hold.
    void destroy_spares(const Entry& entry, FileProtection& files) noexcept;

    // Gives the system the pages of the rooms that the objects' states have left. Nothing else can
    // use those rooms, because the move still holds the objects.
    void give_back_empty_rooms() const noexcept;

private:
    void index_objects();
    NamedValues arguments_for(Object& object) const;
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

    // This is parallel to them too, or empty; see StateCarrier::constructed_values().
    std::vector<std::vector<OwnedValue>> constructed_;

    // There is a search if the code may close descriptors. `descriptors_` then has an entry for
    // each object that carry_data() has begun.
    std::optional<DescriptorSearch> search_;
    std::vector<SharedDescriptors> descriptors_;

    FileProtection::Usage file_usage_;

    // For a constructor with parameters, this has the arguments that each object is to remember.
    std::vector<NamedValues> arguments_;

    bool is_swapped_ = false;
    std::size_t carried_ = 0;                      // How many objects carry_data() has done.
    std::map<const Object*, std::size_t> indices_; // Indices into `objects_`, filled on demand.
    std::set<std::size_t> stale_parcels_;          // Indices of objects called after packing.
    // For each object that a hook called after its data was carried over, that data as text.
    std::map<Object*, std::string> data_before_call_;
};

} // namespace tenon::core
