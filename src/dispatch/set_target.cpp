#include "dispatch/set_target.hpp"

#include "dispatch/pool/interrupts.hpp"
#include "dispatch/target_chain.hpp"
#include "dispatch/workers.hpp"

namespace tenon::core {

void set_target(Dispatchable& object, Queue* target) {
    if (object.is_immortal()) return;
    // A global queue stands for the thread pool, so the object stores only that queue's priority,
    // and a null target.
    const tn_priority priority =
        target && target->is_global() ? target->priority() : TN_PRIORITY_NORMAL;
    if (target && target->is_global()) target = nullptr;
    if (target) {
        target_chain::prepare(*target);
        // A sync() on a queue that has a target may need a worker thread. Start the workers now,
        // while a failure can still be reported.
        workers::start();
    }

    // Releasing these two references may run finalisers, so they must outlive the locks.
    ExternalRef<Queue> old;
    SharedPtr<Dispatchable> removed;
    const Lock chains(target_chain::mutex);
    if (target) target_chain::check(object, *target);
    target_chain::unlink(object);
    {
        ObjectLock locked(object.lock);
        old = ExternalRef<Queue>::adopt(Queue::target_of(object));
        // If the object is waiting to run as an item of its old target queue, remove it from there,
        // because that queue may never run again.
        if (object.is_scheduled && old.get() && old->remove_child(object)) {
            object.is_scheduled = false;
            removed = SharedPtr<Dispatchable>::adopt(&object);
        }
        ExternalRef<Queue>(target).detach();
        object.store_target(target, priority);
        interrupt_runners();
        object.wake(locked);
    }
    target_chain::link(object);
}

} // namespace tenon::core
