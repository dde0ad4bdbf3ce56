// Values that belong to a queue.
#include "dispatch/annex.hpp"
#include "dispatch/queues/queue.hpp"

namespace tenon::core {

void Queue::set_local(const void* key, void* value, tn_module* module, void (*destroy)(void*)) {
    if (is_global()) fail(TN_INVALID_ARGUMENT, "a global queue keeps no values");
    Annex::Locals& kept = annex().locals;
    Annex::Locals added;
    if (value) {
        Annex::Local& made = added.try_emplace(key, value, nullptr).first->second;
        made.destructor = Task::make_cleaner(module, destroy, value, header());
    }
    Annex::Locals::node_type replaced; // Goes after the lock.
    {
        const Locked lock(*this);
        replaced = kept.extract(key);
        kept.merge(added);
    }
    if (replaced && replaced.mapped().value == value)
        replaced.mapped().destructor.reset(); // It is still in use.
}

void* Queue::local(const void* key) noexcept {
    void* value = nullptr;
    any_in_chain([&](const Queue& each) {
        const Annex* const annex = each.find_annex();
        if (!annex) return false;
        if (const auto found = annex->locals.find(key); found != annex->locals.end())
            value = found->second.value;
        return value != nullptr;
    });
    return value;
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_set_local(tn_object* queue, const void* key, void* value, tn_module* module,
                             void (*destroy)(void*), tn_error** error) noexcept {
    return guard(error, [&] { from<Queue>(queue).set_local(key, value, module, destroy); });
}

void* tn_queue_local(tn_object* queue, const void* key) noexcept {
    const Occupancy* const here = Occupancy::innermost();
    Queue* const state = queue ? try_from<Queue>(queue) : here ? &here->queue : nullptr;
    return state ? state->local(key) : nullptr;
}
