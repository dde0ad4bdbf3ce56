#include "object/kept.hpp"

#include "object/create.hpp"
#include "type/current_class.hpp"
#include "type/unpublished.hpp"

namespace tenon::core {

// Returns the type's entry in `singletons_`, adding it if necessary. Sets `object` to a reference
// to the singleton, or to an empty value if that has not been created.
KeptObjects::Singleton& KeptObjects::singleton_of(const tn_type& type, OwnedValue& object) {
    const Lock lock(mutex_);
    Singleton& entry = singletons_[&type];
    object = OwnedValue::share(TN_KIND_OBJECT, entry.object);
    return entry;
}

OwnedValue KeptObjects::singleton(const tn_type& type) {
    OwnedValue object;
    Turnstile& making = singleton_of(type, object).making;
    if (object.handle()) return object;

    // Enter the class's gate before locking `making` with a Turn. Otherwise this thread could hold
    // `making` while it waits at a gate that a reload has closed, and the reload could be waiting
    // for `making`.
    const Entry entry(enter_class(type));
    if (!Class::of(entry).definition().is_singleton)
        fail(TN_WRONG_TYPE, "{} is not a singleton; create one instead", type.name);
    const Turn turn(making);
    if (!turn) fail(TN_WRONG_STATE, "the singleton {} is needed to build itself", type.name);
    singleton_of(type, object);
    if (object.handle()) return object;
    const Entry building(push_frame(entry.frame().gate, nullptr));
    OwnedValue made = OwnedValue::adopt(create_object(building));
    keep(type, *made.handle(), true);
    return made;
}

// An unload first marks the type as not loaded, and then calls release_for(). So in a race, either
// keep() sees that the type is not loaded, or release_for() sees the object and releases it.
bool KeptObjects::keep(const tn_type& type, tn_object& object, bool as_singleton) {
    // Declared before the lock, so that an unused reference is released after unlocking.
    Objects node;
    node.push_back(OwnedValue::share(TN_KIND_OBJECT, &object));
    const Lock lock(mutex_);
    if (!is_usable(type)) return false;
    Objects& kept = by_plugin_[type.plugin];
    if (positions_.emplace(&object, node.begin()).second) kept.splice(kept.begin(), node);
    if (as_singleton) singletons_.at(&type).object = &object;
    return true;
}

bool KeptObjects::is_auto_deleted(const tn_type& type, const tn_object& object) {
    const Lock lock(mutex_);
    const auto singleton = singletons_.find(&type);
    return positions_.contains(&object) &&
           (singleton == singletons_.end() || singleton->second.object != &object);
}

// Stops keeping `object`, and moves its reference to `into`, so that the caller can release it
// after unlocking.
void KeptObjects::give_up(const tn_object& object, Objects& into) noexcept {
    const tn_type& type = Class::of(object).type;
    if (const auto position = positions_.extract(&object))
        into.splice(into.end(), by_plugin_.find(type.plugin)->second, position.mapped());
    if (const auto singleton = singletons_.find(&type);
        singleton != singletons_.end() && singleton->second.object == &object)
        singleton->second.object = nullptr;
}

void KeptObjects::release(const tn_object& object) noexcept {
    Objects released;
    const Lock lock(mutex_);
    give_up(object, released);
}

void KeptObjects::release_for(std::string_view plugin, const Owner* rejected) noexcept {
    Objects released;
    {
        const Lock lock(mutex_);
        const auto found = by_plugin_.find(plugin);
        if (found == by_plugin_.end()) return;
        for (auto each = found->second.begin(); each != found->second.end();) {
            const tn_object& object = *each++->handle();
            const Class& of = Class::of(object);
            if (plugin.empty() || !of.type.current.load() || &of.owner() == rejected)
                give_up(object, released);
        }
    }
    while (!released.empty()) released.pop_front();
}

} // namespace tenon::core

using namespace tenon::core;

namespace {

tn_object& require_instance(const tn_type* type, tn_object* object) {
    if (&Class::of(live_instance(object)).type != &require(type, "the type"))
        fail(TN_WRONG_TYPE, "a {} was not created from this {}", tn_object_type_name(object),
             type->name);
    return *object;
}

} // namespace

tn_status tn_type_singleton(const tn_type* type, tn_object** object, tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        KeptObjects& kept = require(type, "the type").runtime.get<KeptObjects>();
        *object = kept.singleton(*type).detach().as.object;
    });
}

tn_status tn_type_auto_delete(const tn_type* type, tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        const Entry entry(require_instance(type, object));
        if (Class::of(entry).definition().is_singleton)
            fail(TN_WRONG_TYPE, "{} is a singleton, which lasts as long as its plugin", type->name);
        if (!type->runtime.get<KeptObjects>().keep(*type, *object, false))
            fail(TN_WRONG_STATE, "{} is not loaded any more", type->name);
    });
}

bool tn_type_is_auto_deleted(const tn_type* type, const tn_object* object) noexcept {
    return type && tn_object_type(object) == type &&
           type->runtime.get<KeptObjects>().is_auto_deleted(*type, *object);
}

tn_status tn_type_destroy(const tn_type* type, tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        if (!tn_type_is_auto_deleted(type, &require_instance(type, object)))
            fail(TN_WRONG_STATE, "this {} was not handed to its type", type->name);
        type->runtime.get<KeptObjects>().release(*object);
    });
}
