#include "object/instances/extras.hpp"

#include "object/signals/emission.hpp"
#include "object/types/class.hpp"

using namespace tenon::core;

// The count cannot be zero here: the last reference is given up only after expire().
OwnedValue tn_weak::lock() noexcept {
    const std::lock_guard lock(mutex_);
    return OwnedValue::adopt(tn_object_retain(object_));
}

bool tn_weak::is_expired() noexcept {
    const std::lock_guard lock(mutex_);
    return !object_;
}

bool tn_weak::expire(Object& object) noexcept {
    const std::lock_guard lock(mutex_);
    if (object.release_if_shared()) return false;
    object_ = nullptr;
    return true;
}

Extras& Extras::of(Object& object) {
    Extras* found = object.find_extras();
    if (found) return *found;
    auto made = SharedPtr<Extras>::make(object);
    const bool won = __atomic_compare_exchange_n(&object.extras, &found, made.get(), false,
                                                 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return won ? *made.detach() : *found;
}

OwnedValue Extras::queue() {
    const std::lock_guard lock(mutex_);
    return OwnedValue::copy(queue_.get());
}

void Extras::set_queue(OwnedValue queue) noexcept {
    const std::lock_guard lock(mutex_);
    std::swap(queue_, queue);
}

void Extras::dismantle(const Entry& entry) noexcept {
    Class& of = Class::of(entry.frame().gate);
    if (!of.type) return;
    stop_state(entry, of.layout(), entry.frame().object->state, of.roster.strike_off(*this));
    emit_destroyed(entry);
    node.clear();
    handlers.clear();
    set_queue({});
    // Functions that were made meanwhile hold references too, and are revoked.
    const auto& object = *static_cast<const Object*>(entry.frame().object);
    const std::uint32_t expected = this_thread->note(&entry.frame()).holds_object ? 2 : 1;
    if (object.references.load() > expected && !closures.has_had_any())
        fatal(
            "an object was retained after its last release, by a handler of its signal destroyed");
}

tn_status tn_weak_new(tn_object* object, tn_weak** weak, tn_error** error) noexcept {
    return guard(error, [&] {
        require(weak, "the weak reference");
        Object& header = Object::from(object);
        *weak = tn_weak_retain(&Extras::of(header.is_live() ? header : Object::whole(object)));
    });
}

tn_weak* tn_weak_retain(tn_weak* weak) noexcept {
    if (weak) weak->retain();
    return weak;
}

void tn_weak_release(tn_weak* weak) noexcept {
    if (weak) weak->release();
}

tn_object* tn_weak_lock(tn_weak* weak) noexcept {
    return weak ? weak->lock().detach().as.object : nullptr;
}
