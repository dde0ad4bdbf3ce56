#include "lifetime/side_table.hpp"

#include "lifetime/arena.hpp"

using namespace tenon::core;

tn_weak& tn_weak::of(Object& object) {
    tn_weak* found = find(object);
    if (found) return *found;
    auto made = SharedPtr<tn_weak>::make(object);
    const bool won = __atomic_compare_exchange_n(&object.side_table, &found, made.get(), false,
                                                 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return won ? *made.detach() : *found;
}

// This cannot retain an object that is being destroyed: before the last reference goes, expire()
// sets `object_` to null under the same lock.
Object* tn_weak::retain_object() noexcept {
    const Lock lock(mutex_);
    tn_object_retain(object_);
    return object_;
}

bool tn_weak::is_expired() noexcept {
    const Lock lock(mutex_);
    return !object_;
}

void tn_weak::add_borrower() noexcept {
    const Lock lock(mutex_);
    if (object_ && !loan_.object)
        borrower_ = borrower_.load() ? static_cast<const void*>(this) : this_thread;
}

// Either a borrower sees that `borrower_` is null, or retire() sees that thread's hazard pointer.
bool tn_weak::expire(Object& object) noexcept {
    const void* borrower = nullptr;
    {
        const Lock lock(mutex_);
        if (object.release_if_shared()) return false;
        borrower = borrower_.exchange(nullptr);
        if (!borrower) {
            object_ = nullptr;
            return true;
        }
        loan_.object = &object;
    }
    loan_.retire(borrower != this_thread);
    return false;
}

void tn_weak::abandon() noexcept {
    const Lock lock(mutex_);
    object_ = nullptr;
}

tn_status tn_weak_new(tn_object* object, tn_weak** weak, tn_error** error) noexcept {
    return guard(error, [&] {
        require(weak, "the weak reference");
        Object& header = Object::from(object);
        // live_instance() refuses functions and boxes, which may have weak references too. So it is
        // called only to throw the error for an object that is being built or destroyed.
        *weak = tn_weak_retain(&SideTable::of(header.is_live() ? header : live_instance(object)));
    });
}

tn_weak* tn_weak_retain(tn_weak* weak) noexcept {
    if (weak) weak->retain();
    return weak;
}

void tn_weak_release(tn_weak* weak) noexcept {
    if (weak) weak->release();
}

tn_object* tn_weak_lock(tn_weak* weak) noexcept { return weak ? weak->retain_object() : nullptr; }
