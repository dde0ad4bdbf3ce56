#include "reload/carry.hpp"

#include <tenon/saved.h>

#include "base/descriptor.hpp"
#include "convert/format.hpp"
#include "convert/range.hpp"
#include "function/home.hpp"
#include "object/state.hpp"

namespace tenon::core {
namespace {

OwnedValue read(const Members::BoundProperty& property, const Object& object) {
    return read_property(*property.property, property.data(object.state));
}

void run_hooks(const Entry& entry, const char* verb, CarryHook Definition::* hook,
               const Layout& layout, void* state, tn_saved& saved) {
    for (const Level& level : layout.storage.levels) {
        if (level.definition->*hook) (level.definition->*hook)(level.data(state), &saved);
        explain([&] { return fmt::format("cannot {} a {}", verb, layout.name()); },
                [&] { entry.check(); });
    }
}

} // namespace

StateCarrier::StateCarrier(const TypePlan& plan, const Layout& from)
    : from_(from), has_hooks_(plan.saves || plan.restores) {
    for (const TypePlan::StoredProperty& each : plan.stored)
        routes_.push_back({from.members.property(each.from->name), each.is_copied()});
}

void StateCarrier::set_destination(const Layout& to) noexcept {
    to_ = &to;
    for (Route& route : routes_)
        if (route.is_copied) route.to = to.members.property(route.from->property->name);
}

template <class Step> void StateCarrier::copying(const Route& route, Step step) const {
    explain([&] { return fmt::format("cannot copy {}.{}", from_.name(), route.from->name()); },
            step);
}

void StateCarrier::carry(Object& object, void* new_state) const {
    const Entry entry(push_frame(object.gate, &object));
    for (const Route& route : routes_)
        if (route.is_copied)
            copying(route,
                    [&] { write(entry, route, new_state, read(*route.from, object).get()); });
    if (!has_hooks_) return;
    tn_saved saved;
    save(entry, saved);
    restore(entry, new_state, saved);
}

std::string StateCarrier::Parcel::as_text() const {
    std::string text;
    for (const OwnedValue& each : properties) text += format(each.get()) + '\n';
    for (const auto& [name, value] : saved.values) text += name + format(value.get()) + '\n';
    return text;
}

StateCarrier::Parcel StateCarrier::pack(Object& object) const {
    const Entry entry(push_frame(object.gate, &object));
    Parcel parcel;
    for (const Route& route : routes_)
        if (route.is_copied)
            copying(route, [&] { parcel.properties.push_back(read(*route.from, object)); });
    if (has_hooks_) save(entry, parcel.saved);
    return parcel;
}

void StateCarrier::unpack(Object& object, void* new_state, Parcel parcel) const {
    const Entry entry(push_frame(object.gate, &object));
    auto value = parcel.properties.begin();
    for (const Route& route : routes_)
        if (route.is_copied)
            copying(route, [&] { write(entry, route, new_state, value++->get()); });
    if (has_hooks_) restore(entry, new_state, parcel.saved);
}

void StateCarrier::write(const Entry& entry, const Route& route, void* new_state,
                         tn_value value) const {
    Object& object = *static_cast<Object*>(entry.frame().object);
    // The object's own code may have put the value outside the old range. That is not the new
    // code's fault, so only a value that was within the old range must be within the new one.
    if (is_in_range(*route.from->property, value)) check_range(*route.to->property, value);
    const HomeScope scope(entry.frame(), {&object, new_state}, HomeScope::Purpose::NewState,
                          to_->klass.get());
    write_property(*route.to->property, route.to->data(new_state), value);
}

void StateCarrier::save(const Entry& entry, tn_saved& saved) const {
    const Object& object = *static_cast<Object*>(entry.frame().object);
    run_hooks(entry, "save", &Definition::save, from_, object.state, saved);
    for (const Route& route : routes_)
        if (!route.is_copied)
            saved.values.try_emplace(route.from->name(), read(*route.from, object));
}

void StateCarrier::restore(const Entry& entry, void* new_state, tn_saved& saved) const {
    Object& object = *static_cast<Object*>(entry.frame().object);
    const HomeScope scope(entry.frame(), {&object, new_state}, HomeScope::Purpose::NewState,
                          to_->klass.get());
    run_hooks(entry, "restore", &Definition::restore, *to_, new_state, saved);
    if (!saved.values.empty())
        fail(TN_MISMATCH, "no restore hook of {} has taken {}, so its value would be lost",
             to_->name(), saved.values.begin()->first);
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
