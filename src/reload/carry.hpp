// Carrying an object's data from its old state into its new one: first the stored properties, and
// then whatever the save and restore hooks pass between them.
#pragma once

#include "reload/plan.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Serves all the objects of one class.
class StateCarrier {
public:
    StateCarrier(const TypePlan& plan, const Layout& from, const Layout& to);

    // The object must still have its old state. Its gate must be closed.
    void carry(Object& object, void* new_state) const;

private:
    struct Route {
        const Members::BoundProperty* from;
        const Members::BoundProperty* to; // It is null if the value goes to the restore hooks.
    };

    void copy_property(const Entry& entry, const Route& route, void* new_state) const;
    void run_hooks(const Entry& entry, void* new_state) const;

    const Layout& from_;
    const Layout& to_;
    std::vector<Route> routes_;
    bool has_hooks_;
};

} // namespace tenon::core
