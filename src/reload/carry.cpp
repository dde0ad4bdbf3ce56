#include "reload/carry.hpp"

#include <map>

#include <tenon/saved.h>

#include "base/descriptor.hpp"
#include "convert/range.hpp"
#include "function/home.hpp"
#include "object/state.hpp"

// Holds the values that one object's save hooks have put, until its restore hooks take them.
struct tn_saved {
    std::map<std::string, tenon::core::OwnedValue, std::less<>> values;
};

namespace tenon::core {

StateCarrier::StateCarrier(const TypePlan& plan, const Layout& from, const Layout& to)
    : from_(from), to_(to), has_hooks_(plan.saves || plan.restores) {
    for (const TypePlan::StoredProperty& each : plan.stored)
        routes_.push_back({from.members.property(each.from->name),
                           each.is_copied() ? to.members.property(each.to->name) : nullptr});
}

void StateCarrier::carry(Object& object, void* new_state) const {
    const Entry entry(push_frame(object.gate, &object));
    for (const Route& route : routes_)
        if (route.to)
            explain([&] { return fmt::format("cannot copy {}.{}", to_.name(), route.to->name()); },
                    [&] { copy_property(entry, route, new_state); });
    if (has_hooks_) run_hooks(entry, new_state);
}

void StateCarrier::copy_property(const Entry& entry, const Route& route, void* new_state) const {
    Object& object = *static_cast<Object*>(entry.frame().object);
    const OwnedValue value = read_property(*route.from->property, route.from->data(object.state));
    // The object's own code may have put the value outside the old range. That is not the new
    // code's fault, so only a value that was within the old range must be within the new one.
    if (is_in_range(*route.from->property, value.get()))
        check_range(*route.to->property, value.get());
    const HomeScope scope(entry.frame(), {&object, new_state}, HomeScope::Purpose::NewState,
                          to_.klass.get());
    write_property(*route.to->property, route.to->data(new_state), value.get());
}

void StateCarrier::run_hooks(const Entry& entry, void* new_state) const {
    Object& object = *static_cast<Object*>(entry.frame().object);
    tn_saved saved;
    const auto run_each = [&](const char* verb, CarryHook Definition::* hook, const Layout& layout,
                              void* state) {
        for (const Level& level : layout.storage.levels) {
            if (level.definition->*hook) (level.definition->*hook)(level.data(state), &saved);
            explain([&] { return fmt::format("cannot {} a {}", verb, layout.name()); },
                    [&] { entry.check(); });
        }
    };
    run_each("save", &Definition::save, from_, object.state);
    for (const Route& route : routes_)
        if (!route.to)
            saved.values.try_emplace(
                route.from->name(),
                read_property(*route.from->property, route.from->data(object.state)));
    const HomeScope scope(entry.frame(), {&object, new_state}, HomeScope::Purpose::NewState,
                          to_.klass.get());
    run_each("restore", &Definition::restore, to_, new_state);
    if (!saved.values.empty())
        fail(TN_MISMATCH, "no restore hook of {} has taken {}, so its value would be lost",
             to_.name(), saved.values.begin()->first);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_saved_put(tn_saved* saved, const char* name, tn_value value,
                       tn_error** error) noexcept {
    return guard(error, [&] {
        auto& values = require(saved, "the saved state").values;
        if (!values.try_emplace(require_name(name, "the name"), OwnedValue::copy(value)).second)
            fail(TN_ALREADY_EXISTS, "{} has been saved already", name);
    });
}

bool tn_saved_take(tn_saved* saved, const char* name, tn_value* value) noexcept {
    if (!saved || !name) return false;
    const auto found = saved->values.find(std::string_view(name));
    if (found == saved->values.end()) return false;
    if (value) *value = found->second.detach();
    saved->values.erase(found);
    return true;
}
