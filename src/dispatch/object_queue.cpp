#include "dispatch/object_queue.hpp"

#include "dispatch/dispatcher.hpp"
#include "dispatch/set_target.hpp"
#include "function/proxy.hpp"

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

    // Returns the target, or else the object's own serial queue, if it has one.
    OwnedValue for_calls() {
        const Lock lock(mutex_);
        return OwnedValue::copy((queue_.handle() ? queue_ : own_).get());
    }

    bool has_own() noexcept {
        const Lock lock(mutex_);
        return own_.handle() != nullptr;
    }

    // Of two threads that each bring a queue, the first wins. An empty value removes the queue.
    void set_own(OwnedValue queue) noexcept {
        const Lock lock(mutex_);
        if (!own_.handle() || !queue.handle()) std::swap(own_, queue);
    }

private:
    Mutex mutex_;
    OwnedValue queue_ TENON_GUARDED_BY(mutex_);
    OwnedValue own_ TENON_GUARDED_BY(mutex_);
};

} // namespace

OwnedValue object_queue(const SideTable& object) {
    TargetQueue* const target = object.find<TargetQueue>();
    return target ? target->get() : OwnedValue();
}

void clear_object_queue(const Object& object) noexcept {
    TargetQueue* const target = find_attachment<TargetQueue>(object);
    if (!target) return;
    target->set({});
    target->set_own({});
}

OwnedValue make_serial_queue(const Class& of) {
    return OwnedValue::adopt(
        Dispatcher::of(of.runtime).make<Queue>(Queue::Role::Serial, Label(of.name)).detach());
}

void prepare_queue_for_calls(Object& object) {
    if (TargetQueue& target = attachment<TargetQueue>(object); !target.has_own())
        target.set_own(make_serial_queue(Class::of(object)));
}

OwnedValue queue_for_calls(const SideTable& object) {
    TargetQueue* const target = object.find<TargetQueue>();
    return target ? target->for_calls() : OwnedValue();
}

ExternalRef<Queue> queue_for_call(Object& object) {
    if (try_from<Dispatchable>(&object)) return queue_of(object);
    for (;; prepare_queue_for_calls(object))
        if (const OwnedValue queue = queue_for_calls(SideTable::of(object)); queue.handle())
            return ExternalRef(&from<Queue>(queue.handle()));
}

// Objects whose queues lead to one serial queue must share a queue in the child too. So the last
// serial queue of the chain gets a number, by which the child knows its counterpart.
void tell_child_of_queue(const tn_object& proxy, Queue* queue) {
    static constinit std::atomic<std::uintptr_t> numbers = 0;
    ExternalRef<Queue> last_serial;
    for (ExternalRef<Queue> each(queue); each.get() && !each->is_global();) {
        if (each->is_serial()) last_serial = ExternalRef(each.get());
        each = queue_of(each->header());
    }
    std::string name = last_serial.get() && last_serial->is_main() ? "main" : "";
    if (last_serial.get() && name.empty()) {
        tn_object* const handle = &last_serial->header();
        if (!tn_queue_local(handle, &numbers)) // NOLINTNEXTLINE(*-int-to-ptr)
            call_api(tn_queue_set_local, handle, &numbers, reinterpret_cast<void*>(++numbers),
                     nullptr, nullptr);
        name = fmt::format("{}{}", hosts_queue_prefix,
                           reinterpret_cast<std::uintptr_t>(tn_queue_local(handle, &numbers)));
    }
    ask(proxy, Operation::Isolation, "set_queue", std::array{text_value(name)});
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
        TargetQueue& stored = attachment<TargetQueue>(header);
        if (const Class& of = Class::of(header); of.is_proxy && of.type.is_listed)
            tell_child_of_queue(Entry(header).object(), target);
        stored.set(OwnedValue::share(TN_KIND_OBJECT, queue));
    });
}

tn_status tn_object_queue(tn_object* object, tn_object** queue, tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        *queue = queue_of(live_instance(object)).detach();
    });
}
