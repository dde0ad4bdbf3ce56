// Queue-local values: pointers that a user stores in a queue under a key. A look-up also searches
// the queue's chain of targets.
#include <map>

#include "dispatch/queue_scope.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {
namespace {

struct LocalValue {
    explicit LocalValue(void* stored) noexcept : value(stored) {}
    LocalValue(const LocalValue&) = delete;
    LocalValue& operator=(const LocalValue&) = delete;
    ~LocalValue() {
        if (destructor) destructor.release()->finish(true);
    }

    void* value;
    Task::Ptr destructor;
};

class QueueLocals final : public DispatchAttachment {
public:
    static constexpr Key key = Key::QueueLocals;
    using Values = std::map<const void*, LocalValue>;

    // Returns the stored values. `owner` is the queue that has this attachment, and is passed only
    // so that Clang can check that its lock is held.
    Values& values([[maybe_unused]] const Queue& owner) TENON_REQUIRES(owner.lock) {
        return values_;
    }

private:
    Values values_;
};

void set_local(Queue& queue, const void* key, void* value, tn_module* module,
               void (*destroy)(void*)) {
    if (queue.is_global()) fail(TN_INVALID_ARGUMENT, "a global queue keeps no values");
    auto& locals = queue.attachment<QueueLocals>();
    QueueLocals::Values added;
    if (value) {
        LocalValue& made = added.try_emplace(key, value).first->second;
        made.destructor = Task::make_cleanup(module, destroy, value, queue.header());
    }
    // Declared before the lock, so that the old value's destructor runs after unlocking.
    QueueLocals::Values::node_type replaced;
    {
        const ObjectLock locked(queue.lock);
        replaced = locals.values(queue).extract(key);
        locals.values(queue).merge(added);
    }
    // If the caller has stored the same pointer again, it is still in use, so do not destroy it.
    if (replaced && replaced.mapped().value == value) replaced.mapped().destructor.reset();
}

void* find_local(Queue& queue, const void* key) noexcept {
    void* value = nullptr;
    queue.any_in_chain([&](const Queue& each) {
        each.lock.assume_held();
        auto* const locals = each.find_attachment<QueueLocals>();
        if (!locals) return false;
        const QueueLocals::Values& values = locals->values(each);
        if (const auto found = values.find(key); found != values.end()) value = found->second.value;
        return value != nullptr;
    });
    return value;
}

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_set_local(tn_object* queue, const void* key, void* value, tn_module* module,
                             void (*destroy)(void*), tn_error** error) noexcept {
    return guard(error, [&] { set_local(from<Queue>(queue), key, value, module, destroy); });
}

void* tn_queue_local(tn_object* queue, const void* key) noexcept {
    const QueueScope* const scope = QueueScope::innermost();
    Queue* const state = queue ? try_from<Queue>(queue) : scope ? &scope->queue : nullptr;
    return state ? find_local(*state, key) : nullptr;
}
