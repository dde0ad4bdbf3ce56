// Carrying an object's data from its old state into its new one: first the stored properties and
// the data members, and then whatever the save and restore hooks pass between them.
#pragma once

#include <list>

#include "object/saved.hpp"
#include "reload/descriptors.hpp"
#include "reload/transfer.hpp"
#include "type/class.hpp"
#include "value/fresh_members.hpp"

namespace tenon::core {

// Carries data from old states into new ones, for all the objects of one class.
class StateCarrier {
public:
    // `from` is null if the old states are in another process. There is then no pack(), and each
    // parcel has the values of all the items.
    StateCarrier(TypePlan plan, const Layout* from, const OldCode& old_code);

    const TypePlan& plan() const noexcept { return plan_; }

    // Gives the layout of the new states. Call this before anything but pack(). `may_move` says
    // that no hook can change a new state before the reload is certain, so nothing need be copied.
    void set_destination(const Layout& to, bool may_move);

    // Returns false if carry() has nothing to do, because exchange() takes everything over.
    bool has_work() const noexcept { return has_work_; }

    // Fails if a thread that the object's code has started may use the old state, and does not end
    // very soon.
    void check_started_threads(const Object& object) const;

    // What only the old code can give of one object's data: its getters' and its save hooks'
    // values.
    struct Parcel {
        static const void* key_of(const StateItem& item) noexcept {
            return item.property ? static_cast<const void*>(item.property) : item.member;
        }

        std::map<const void*, OwnedValue> items;
        tn_saved saved;
    };

    // pack() runs only old code. carry() copies the parcel and the members into `new_state`. For
    // both, the object must still have its old state, and its gate must be closed.
    Parcel pack(Object& object) const;
    void carry(Object& object, void* new_state, Parcel parcel);

    // Call this just before carry(). It returns the descriptors that must stay open when one of the
    // two states is destroyed.
    SharedDescriptors shared_descriptors(Object& object, void* new_state, const Parcel& parcel,
                                         DescriptorSearch& search) const;

    // Maps the name of each value that a restore hook may take to the error for its not doing so,
    // which is empty if the value has been carried over as well.
    using Offers = std::map<std::string, std::string>;

    // These are the two halves of carry(), for old states that are in another process. The first
    // copies the items, and the second runs the restore hooks.
    struct Unfinished {
        Parcel parcel;
        Offers offers{};
        std::vector<InnerPointers> pointers{};
    };
    Unfinished begin_carrying(Object& object, Parcel parcel);
    void finish_carrying(Object& object, Unfinished rest) const;

    // Call this before begin_carrying(). It fails if an item holds a descriptor of the old process.
    void check_descriptors(void* new_state, const Parcel& parcel,
                           const ForeignDescriptors& descriptors) const;

    // Swaps the members that are kept or moved between the two states. A second call undoes the
    // first.
    void exchange(void* old_state, void* new_state) const noexcept {
        for (const Transfer& each : exchanged_) each.exchange(old_state, new_state);
    }
    const std::vector<Transfer>& exchanged() const noexcept { return exchanged_; }

    // A hook may be the only reason why members are copied instead of exchanged. The state that is
    // destroyed must then get the constructor's values all the same, or its destructor could close
    // a descriptor that the other state uses. The first function reads those values from a new
    // state, before carry(). The second writes them into the state that is to be destroyed.
    std::vector<OwnedValue> constructed_values(void* new_state) const;
    void put_back(std::span<const OwnedValue> constructed, void* state, bool is_old) const;
    bool needs_constructed_values() const noexcept { return !copied_for_hooks_.empty(); }

    // Returns the sources and connections that carry() has given to new states.
    const SharedHandles& shared_handles() const noexcept { return shared_; }

    // Formats all that carry() copies, to show whether an object has changed since.
    std::string copied_data_as_text(Object& object) const;

private:
    void find_copied_for_hooks();
    void copy_items(Object& object, void* new_state, Unfinished& rest);
    void finish(const Entry& entry, void* new_state, Unfinished& rest) const;
    void check_threads(void* state) const;
    void check_old_state(void* state) const;
    bool is_in_parcel(const ItemAccess& item) const noexcept {
        return !from_ || !item.is_in_memory();
    }
    OwnedValue old_value(const ItemAccess& item, void* state, const Parcel& parcel) const;
    void copy(const Transfer& transfer, Object& object, void* new_state, Parcel& parcel,
              Offers& offers);
    static std::string remedy_for(const Transfer& transfer, tn_status failure);
    void restore(const Entry& entry, void* new_state, tn_saved& saved, const Offers& offers) const;
    void place_saved_value(const std::string& name, tn_value value, void* new_state) const;

    const TypePlan plan_;
    const Layout* const from_;
    const OldCode& old_code_;
    const Layout* to_ = nullptr;
    std::vector<ItemAccess> with_getters_;
    std::vector<ItemAccess> threads_;     // The old state's members that may be running threads.
    std::vector<ItemAccess> pools_;       // Its fresh members that may end threads of their own.
    std::vector<ItemAccess> fresh_;       // The new state's fresh members that may hold pointers.
    std::vector<ItemAccess> left_behind_; // The old state's members whose memory goes with it.
    std::vector<ItemAccess> replaced_;    // The new state's members that get the old values.
    std::vector<ItemAccess> overwritten_; // Those of `replaced_` that are not exchanged.
    SharedHandles shared_;
    std::vector<std::pair<ItemAccess, const std::string*>> lost_; // Each has its route's problem.
    std::list<Transfer> copied_;
    std::vector<Transfer> copied_for_hooks_; // Those of `copied_` that put_back() serves.
    std::vector<Transfer> exchanged_;
    bool has_work_ = true;
};

} // namespace tenon::core
