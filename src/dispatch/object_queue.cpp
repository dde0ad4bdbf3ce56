#include "dispatch/object_queue.hpp"

#include "dispatch/dispatcher.hpp"
#include "dispatch/set_target.hpp"

namespace tenon::core {
namespace {

// Holds the target queue of an object that is not a dispatch object.
class TargetQueue final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::TargetQueue;
    using Attachment::Attachment;

    OwnedValue get() {
        const Lock lock(mutex_);
        return OwnedValue::copy(queue_.get());
    }

    // Replaces the queue. The old queue is swapped into the parameter, so that it is released only
    // after the mutex is unlocked.
    void set(OwnedValue queue) noexcept {
        const Lock lock(mutex_);
        std::swap(queue_, queue);
    }

private:
    Mutex mutex_;
    OwnedValue queue_ TENON_GUARDED_BY(mutex_);
};

} // namespace

OwnedValue object_queue(const SideTable& object) {
    TargetQueue* const target = object.find<TargetQueue>();
    return target ? target->get() : OwnedValue();
}

void clear_object_queue(const Object& object) noexcept {
    if (auto* const target = find_attachment<TargetQueue>(object)) target->set({});
}

ExternalRef<Queue> queue_of(Object& object) {
    tn_priority priority = TN_PRIORITY_NORMAL;
    if (auto* const state = try_from<Dispatchable>(&object)) {
        const ObjectLock locked(state->lock);
        if (Queue* const target = Queue::target_of(*state)) return ExternalRef(target);
        priority = state->priority();
    } else if (const SideTable* const table = SideTable::find(object)) {
        if (const OwnedValue queue = object_queue(*table); queue.handle())
            return ExternalRef(&from<Queue>(queue.handle()));
    }
    return Dispatcher::of(Class::of(object).runtime).global_queue(priority);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_set_queue(tn_object* object, tn_object* queue, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& header = live_instance(object);
        Queue* const target = queue ? &from<Queue>(queue) : nullptr;
        if (Dispatchable::accepts(Class::of(header).dispatch_type))
            return set_target(from<Dispatchable>(object), target);
        attachment<TargetQueue>(header).set(OwnedValue::share(TN_KIND_OBJECT, queue));
    });
}

tn_status tn_object_queue(tn_object* object, tn_object** queue, tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        *queue = queue_of(live_instance(object)).detach();
    });
}
