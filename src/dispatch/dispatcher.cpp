#include "dispatch/dispatcher.hpp"

#include "dispatch/main_queue.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "object/instances/create.hpp"

namespace tenon::core {

void Dispatcher::open() {
    for (std::size_t i = 0; i < classes_.size(); ++i)
        classes_[i] = runtime_.search(type_names[i], "").current;
    queue_type_ = &runtime_.search(TN_TYPE_QUEUE, "");
}

void Dispatcher::close() noexcept {
    decltype(shared_queues_) queues{};
    {
        const Lock lock(mutex_);
        is_closed_ = true;
        queues.swap(shared_queues_);
    }
    for (const Queue* each : queues)
        if (each) each->header().make_mortal();
}

tn_frame* Dispatcher::enter_while_open() const {
    thread_pool::refuse_after_fork();
    tn_frame* const frame = queue_type_ ? try_enter_class(*queue_type_) : nullptr;
    if (!frame) fail(TN_WRONG_STATE, "the runtime is closed");
    return frame;
}

// Creates a missing queue outside the lock. If another thread is quicker, the spare is dropped.
template <class Make> ExternalRef<Queue> Dispatcher::shared_queue(std::size_t index, Make make) {
    thread_pool::refuse_after_fork();
    for (decltype(make()) spare;; spare = make()) {
        const Lock lock(mutex_);
        if (is_closed_) fail(TN_WRONG_STATE, "the runtime is closed");
        Queue*& kept = shared_queues_[index];
        if (!kept && spare.get()) {
            kept = spare.get();
            static_cast<Object*>(spare.detach())->make_immortal();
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

tn_priority checked_priority(std::int32_t priority) {
    if (priority < TN_PRIORITY_LOW || priority > TN_PRIORITY_HIGH)
        fail(TN_OUT_OF_RANGE, "a priority is -1, 0 or 1, not {}", priority);
    return static_cast<tn_priority>(priority);
}

} // namespace tenon::core
