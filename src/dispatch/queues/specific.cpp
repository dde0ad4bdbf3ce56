// Values that belong to a queue.
#include "dispatch/annex.hpp"
#include "dispatch/queues/queue.hpp"

namespace tenon::core {

void Queue::set_specific(const void* key, void* value, tn_module* module, void (*destroy)(void*)) {
    if (is_global()) fail(TN_INVALID_ARGUMENT, "a global queue keeps no values");
    Annex::Specifics& kept = annex().specifics;
    Annex::Specifics added;
    if (value) {
        Annex::Specific& made = added.try_emplace(key, value, nullptr).first->second;
        made.destructor = Task::make_cleaner(module, destroy, value, header());
    }
    Annex::Specifics::node_type replaced; // Goes after the lock.
    {
        const Locked lock(*this);
        replaced = kept.extract(key);
        kept.merge(added);
    }
    if (replaced && replaced.mapped().value == value)
        replaced.mapped().destructor.reset(); // It is still in use.
}

void* Queue::specific(const void* key) noexcept {
    void* value = nullptr;
    any_in_chain([&](const Queue& each) {
        const Annex* const annex = each.find_annex();
        if (!annex) return false;
        if (const auto found = annex->specifics.find(key); found != annex->specifics.end())
            value = found->second.value;
        return value != nullptr;
    });
    return value;
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_set_specific(tn_object* queue, const void* key, void* value, tn_module* module,
                                void (*destroy)(void*), tn_error** error) noexcept {
    return guard(error, [&] { from<Queue>(queue).set_specific(key, value, module, destroy); });
}

void* tn_queue_specific(tn_object* queue, const void* key) noexcept {
    const Occupancy* const here = Occupancy::innermost();
    Queue* const state = queue ? try_from<Queue>(queue) : here ? &here->queue : nullptr;
    return state ? state->specific(key) : nullptr;
}
