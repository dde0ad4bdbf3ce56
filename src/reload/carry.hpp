// Carrying an object's data from its old state into its new one: first the stored properties, and
// then whatever the save and restore hooks pass between them.
#pragma once

#include <map>

#include "reload/plan.hpp"
#include "type/class.hpp"

// Holds the values that one object's save hooks have put, until its restore hooks take them.
struct tn_saved {
    std::map<std::string, tenon::core::OwnedValue, std::less<>> values;
};

namespace tenon::core {

// Carries data from old states into new ones, for all the objects of one class.
class StateCarrier {
public:
    StateCarrier(const TypePlan& plan, const Layout& from);

    // Gives the layout of the new states. Call this before carry() or unpack().
    void set_destination(const Layout& to) noexcept;

    // Carries the object's data into `new_state`. The object must still have its old state, and its
    // gate must be closed.
    void carry(Object& object, void* new_state) const;

    // One object's data on its way to the new state. pack() and unpack() do the work of carry() in
    // two steps: pack() runs only old code, and unpack() only new code.
    struct Parcel {
        // Formats the data, so that two parcels can be compared to see whether an object changed.
        std::string as_text() const;

        std::vector<OwnedValue> properties;
        tn_saved saved;
    };
    Parcel pack(Object& object) const;
    void unpack(Object& object, void* new_state, Parcel parcel) const;

private:
    struct Route {
        const Members::BoundProperty* from;
        // True if the stored property is copied to the new type's property of the same name.
        // Otherwise its value is offered to the restore hooks.
        bool is_copied;
        const Members::BoundProperty* to = nullptr;
    };

    template <class Step> void copying(const Route& route, Step step) const;
    void write(const Entry& entry, const Route& route, void* new_state, tn_value value) const;
    void save(const Entry& entry, tn_saved& saved) const;
    void restore(const Entry& entry, void* new_state, tn_saved& saved) const;

    const Layout& from_;
    const Layout* to_ = nullptr;
    std::vector<Route> routes_;
    bool has_hooks_;
};

} // namespace tenon::core
