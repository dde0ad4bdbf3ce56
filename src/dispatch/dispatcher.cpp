#include "dispatch/dispatcher.hpp"

#include "dispatch/main_queue.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "lifetime/references.hpp"
#include "type/current_class.hpp"
#include "type/registry.hpp"

namespace tenon::core {

void Dispatcher::open() {
    Registry& registry = runtime.get<Registry>();
    for (std::size_t i = 0; i < classes_.size(); ++i)
        classes_[i] = &Class::of(registry.search(type_names[i], "").current.load());
    queue_type_ = &registry.search(TN_TYPE_QUEUE, "");
}

void Dispatcher::close() noexcept {
    decltype(shared_queues_) queues{};
    {
        const Lock lock(mutex_);
        is_closed_ = true;
        queues.swap(shared_queues_);
    }
    for (const Queue* each : queues)
        if (each) make_mortal(each->header());
}

tn_frame* Dispatcher::enter_while_open() const {
    thread_pool::refuse_after_fork();
    tn_frame* const frame = queue_type_ ? try_enter_class(*queue_type_) : nullptr;
    if (!frame) fail_runtime_closed();
    return frame;
}

// Returns the global or main queue at `index`. If that queue does not exist yet, `make` creates it
// outside the lock. If another thread installs its own queue first, the one made here is dropped.
template <class Make> ExternalRef<Queue> Dispatcher::shared_queue(std::size_t index, Make make) {
    thread_pool::refuse_after_fork();
    for (decltype(make()) spare;; spare = make()) {
        const Lock lock(mutex_);
        if (is_closed_) fail_runtime_closed();
        Queue*& kept = shared_queues_[index];
        if (!kept && spare.get()) {
            kept = spare.get();
            make_immortal(Object::from(spare.detach()));
        }
        if (kept) return ExternalRef(kept);
    }
}

ExternalRef<Queue> Dispatcher::global_queue(tn_priority priority) {
    static constexpr const char* labels[] = {"low", "normal", "high"};
    const auto index = static_cast<std::size_t>(priority - TN_PRIORITY_LOW);
    return shared_queue(
        index, [&] { return make<Queue>(Queue::Role::Global, Label(labels[index]), priority); });
}

ExternalRef<Queue> Dispatcher::main_queue() {
    return shared_queue(main_queue_index, [&] { return make<MainQueue>(); });
}

ExternalRef<Queue> Dispatcher::existing_main_queue() noexcept {
    const Lock lock(mutex_);
    return ExternalRef(scheduler::has_lost_threads() ? nullptr : shared_queues_[main_queue_index]);
}

tn_priority checked_priority(std::int32_t priority) {
    if (priority < TN_PRIORITY_LOW || priority > TN_PRIORITY_HIGH)
        fail(TN_OUT_OF_RANGE, "a priority is -1, 0 or 1, not {}", priority);
    return static_cast<tn_priority>(priority);
}

} // namespace tenon::core
