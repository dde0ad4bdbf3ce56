// The objects that their types keep: singletons, and those that are deleted automatically.
#include <tenon/type.h>

#include "object/instances/create.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {

OwnedValue Registry::singleton(const tn_type& type) {
    const std::lock_guard lock(mutex_);
    return OwnedValue::share(TN_KIND_OBJECT, type.singleton);
}

bool Registry::keep(const tn_type& type, tn_object& object, bool as_singleton) {
    std::list<OwnedValue> node; // Goes after the lock, if it is not needed.
    node.push_back(OwnedValue::share(TN_KIND_OBJECT, &object));
    const std::lock_guard lock(mutex_);
    if (closed_ || !type.is_usable()) return false;
    if (type.family.kept_index.emplace(&object, node.begin()).second)
        type.family.kept.splice(type.family.kept.begin(), node);
    if (as_singleton) type.singleton = &object;
    return true;
}

bool Registry::keeps(const tn_type& type, const tn_object& object) {
    const std::lock_guard lock(mutex_);
    return &object != type.singleton && type.family.kept_index.contains(&object);
}

void Registry::give_up(const tn_object& object, std::list<OwnedValue>& into) noexcept {
    const tn_type& type = *Class::of(object).type;
    const auto place = type.family.kept_index.extract(&object);
    if (place) into.splice(into.end(), type.family.kept, place.mapped());
    if (type.singleton == &object) type.singleton = nullptr;
}

void Registry::release_object(const tn_object& object) noexcept {
    std::list<OwnedValue> released;
    const std::lock_guard lock(mutex_);
    give_up(object, released);
}

void Registry::release_kept(std::string_view plugin, const Owner* rejected) noexcept {
    std::list<OwnedValue> released;
    std::unique_lock lock(mutex_);
    const auto family = families_.find(plugin);
    if (family == families_.end()) return;
    std::list<OwnedValue>& kept = family->second.kept;
    for (auto each = kept.begin(); each != kept.end();) {
        const tn_object& object = *each++->handle();
        const Class& of = Class::of(object);
        if (plugin.empty() || !of.type->current.load() || &of.owner() == rejected)
            give_up(object, released);
    }
    lock.unlock();
    while (!released.empty()) released.pop_front();
}

namespace {

// The gate comes first, so that a reload never waits for the turn of a thread that it holds back.
OwnedValue make_singleton(const tn_type& type) {
    const Entry entry(enter_class(type));
    if (!Class::of(entry.frame().gate).definition().is_singleton)
        fail(TN_WRONG_TYPE, "{} is not a singleton; create one instead", type.name.name);
    const Turn turn(type.making_singleton);
    if (!turn) fail(TN_WRONG_STATE, "the singleton {} is needed to build itself", type.name.name);
    if (OwnedValue found = type.runtime.singleton(type); found.handle()) return found;
    const Entry building(push_frame(entry.frame().gate, nullptr));
    OwnedValue made = OwnedValue::adopt(create_object(building));
    type.runtime.keep(type, *made.handle(), true);
    return made;
}

tn_object& require_instance(const tn_type* type, tn_object* object) {
    if (Class::of(Object::whole(object)).type != &require(type, "the type"))
        fail(TN_WRONG_TYPE, "a {} was not created from this {}", tn_object_type_name(object),
             type->name.name);
    return *object;
}

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_type_singleton(const tn_type* type, tn_object** object, tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        OwnedValue found = require(type, "the type").runtime.singleton(*type);
        if (!found.handle()) found = make_singleton(*type);
        *object = found.detach().as.object;
    });
}

tn_status tn_type_auto_delete(const tn_type* type, tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        const Entry entry(require_instance(type, object));
        if (Class::of(*object).definition().is_singleton)
            fail(TN_WRONG_TYPE, "{} is a singleton, which lasts as long as its plugin",
                 type->name.name);
        if (!type->runtime.keep(*type, *object, false))
            fail(TN_WRONG_STATE, "{} is not loaded any more", type->name.name);
    });
}

bool tn_type_is_auto_deleted(const tn_type* type, const tn_object* object) noexcept {
    return type && tn_object_type(object) == type && type->runtime.keeps(*type, *object);
}

tn_status tn_type_destroy(const tn_type* type, tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        if (!tn_type_is_auto_deleted(type, &require_instance(type, object)))
            fail(TN_WRONG_STATE, "this {} was not handed to its type", type->name.name);
        type->runtime.release_object(*object);
    });
}
