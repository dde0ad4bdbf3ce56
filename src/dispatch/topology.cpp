#include "dispatch/topology.hpp"

#include <mutex>

#include "dispatch/annex.hpp"
#include "dispatch/pool/workers.hpp"
#include "dispatch/queues/queue.hpp"
#include "dispatch/runner.hpp"

namespace tenon::core {
namespace {

// Every target changes under it, so its holder may follow them.
constinit std::mutex topology_mutex;

} // namespace

// The queues in the longest chain that ends at the object.
std::size_t Topology::height(const Dispatchable& object) noexcept {
    if (object.type_code() != TN_DISPATCH_QUEUE) return 0;
    const Annex* const annex = object.find_annex();
    std::size_t tallest = annex ? limits::target_depth : 0;
    while (tallest > 0 && annex->feeders[tallest] == 0) --tallest;
    return tallest + 1;
}

void Topology::check(const Dispatchable& object, const Queue& target) {
    std::size_t length = height(object);
    for (const Queue* each = &target; each; each = each->target(), ++length)
        if (each == &object)
            fail(TN_INVALID_ARGUMENT, "{} cannot target {}: that would make a cycle", object.name(),
                 target.name());
    if (length > limits::target_depth)
        fail(TN_LIMIT, "a chain of targets has {} queues at most", limits::target_depth);
}

// Adds the object to its target's feeders or takes it out, and passes the target's new height on.
void Topology::count(const Dispatchable& object, bool is_feeding) noexcept {
    std::size_t before = is_feeding ? 0 : height(object);
    std::size_t after = is_feeding ? height(object) : 0;
    for (const Queue* each = object.target(); each && before != after; each = each->target()) {
        const std::size_t own_before = height(*each);
        --each->find_annex()->feeders[before]; // The count of height zero is never read.
        ++each->find_annex()->feeders[after];
        before = own_before;
        after = height(*each);
    }
}

void Topology::retarget(Dispatchable& object, Queue* target) {
    const tn_priority priority =
        target && target->is_global() ? target->priority() : TN_PRIORITY_NORMAL;
    if (target && target->is_global()) target = nullptr;
    if (target) {
        target->annex();
        workers::start(); // Even a synchronous call needs a worker from now on.
    }

    External<Queue> old; // These two may run finalisers, so they go after the locks.
    SharedPtr<Dispatchable> withdrawn;
    const std::lock_guard topology(topology_mutex);
    if (target) check(object, *target);
    count(object, false);
    {
        Locked lock(object);
        old = External<Queue>::adopt(object.target());
        // The old target may never run again, and must not keep the object from the new one.
        if (object.is_scheduled_ && old.get() && old->withdraw(object)) {
            object.is_scheduled_ = false;
            withdrawn = SharedPtr<Dispatchable>::adopt(&object);
        }
        External<Queue>(target).detach();
        object.target_ = target;
        object.priority_ = static_cast<std::int8_t>(priority);
        Runner::interrupt_all();
        object.wake(lock);
    }
    count(object, true);
}

void Topology::detach(Dispatchable& object) noexcept {
    const std::lock_guard topology(topology_mutex);
    count(object, false);
}

} // namespace tenon::core
