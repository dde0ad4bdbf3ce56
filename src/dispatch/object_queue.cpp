#include "dispatch/object_queue.hpp"

#include "dispatch/dispatcher.hpp"
#include "dispatch/set_target.hpp"
#include "object/instances/extras.hpp"

namespace tenon::core {

ExternalRef<Queue> queue_of(Object& object) {
    tn_priority priority = TN_PRIORITY_NORMAL;
    if (auto* const state = try_from<Dispatchable>(&object)) {
        const ObjectLock locked(state->lock);
        if (Queue* const target = Queue::target_of(*state)) return ExternalRef(target);
        priority = state->priority();
    } else if (Extras* const extras = object.find_extras()) {
        if (const OwnedValue queue = extras->queue(); queue.handle())
            return ExternalRef(&from<Queue>(queue.handle()));
    }
    return Dispatcher::of(Class::of(object).runtime).global_queue(priority);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_set_queue(tn_object* object, tn_object* queue, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& header = Object::whole(object);
        Queue* const target = queue ? &from<Queue>(queue) : nullptr;
        if (Dispatchable::accepts(Class::of(header).dispatch_type))
            return set_target(from<Dispatchable>(object), target);
        Extras::of(header).set_queue(OwnedValue::share(TN_KIND_OBJECT, queue));
    });
}

tn_status tn_object_queue(tn_object* object, tn_object** queue, tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        *queue = queue_of(Object::whole(object)).detach();
    });
}
