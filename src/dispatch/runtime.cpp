#include "dispatch/runtime.hpp"

#include "dispatch/pool/workers.hpp"
#include "dispatch/queues/queue.hpp"
#include "dispatch/task.hpp"
#include "object/instances/create.hpp"
#include "object/instances/extras.hpp"

namespace tenon::core {

void DispatchingRuntime::open() {
    const Definitions& definitions = dispatch_definitions();
    tn_runtime::open(definitions);
    for (std::size_t i = 0; i < classes_.size(); ++i)
        classes_[i] = search(definitions[i]->name, "").current;
    queue_type_ = &search(TN_TYPE_QUEUE, "");
}

void DispatchingRuntime::close() noexcept {
    release_root(); // Its objects may still ask for these queues.
    decltype(lasting_queues_) queues{};
    {
        const std::lock_guard lock(queues_mutex_);
        is_closed_ = true;
        queues.swap(lasting_queues_);
    }
    for (const Queue* each : queues)
        if (each) each->header().make_mortal();
    tn_runtime::close();
}

tn_frame* DispatchingRuntime::enter_while_open() const {
    workers::refuse_after_fork();
    tn_frame* const frame = queue_type_ ? try_enter_class(*queue_type_) : nullptr;
    if (!frame) fail(TN_WRONG_STATE, "the runtime is closed");
    return frame;
}

template <class Make>
External<Queue> DispatchingRuntime::lasting_queue(std::size_t index, Make make) {
    workers::refuse_after_fork();
    for (External<Queue> spare;; spare = make()) {
        const std::lock_guard lock(queues_mutex_);
        if (is_closed_) fail(TN_WRONG_STATE, "the runtime is closed");
        Queue*& kept = lasting_queues_[index];
        if (!kept && spare.get()) {
            kept = spare.get();
            static_cast<Object*>(spare.detach())->make_immortal();
        }
        if (kept) return External(kept);
    }
}

External<Queue> DispatchingRuntime::global_queue(tn_priority priority) {
    static constexpr const char* labels[] = {"low", "normal", "high"};
    const auto index = static_cast<std::size_t>(priority - TN_PRIORITY_LOW);
    return lasting_queue(
        index, [&] { return make<Queue>(Queue::Role::Global, Label(labels[index]), priority); });
}

External<Queue> DispatchingRuntime::main_queue() {
    return lasting_queue(lasting_queues_.size() - 1,
                         [&] { return make<Queue>(Queue::Role::Main, Label("main")); });
}

void DispatchingRuntime::check_queue(tn_object* queue) const { from<Queue>(queue); }

void DispatchingRuntime::post(tn_object* queue, std::unique_ptr<Job> job) const {
    Queue* const target = queue ? &from<Queue>(queue) : nullptr;
    prepare_target(target);
    push_to(target, *Task::make(std::move(job)).release());
}

External<Queue> queue_of(Object& object) {
    tn_priority priority = TN_PRIORITY_NORMAL;
    if (auto* const state = try_from<Dispatchable>(&object)) {
        const Locked lock(*state);
        if (state->target()) return External(state->target());
        priority = state->priority();
    } else if (Extras* const extras = object.find_extras()) {
        if (const OwnedValue queue = extras->queue(); queue.handle())
            return External(&from<Queue>(queue.handle()));
    }
    return DispatchingRuntime::of(Class::of(object).runtime).global_queue(priority);
}

tn_priority checked_priority(std::int32_t priority) {
    if (priority < TN_PRIORITY_LOW || priority > TN_PRIORITY_HIGH)
        fail(TN_OUT_OF_RANGE, "a priority is -1, 0 or 1, not {}", priority);
    return static_cast<tn_priority>(priority);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_runtime_global_queue(tn_runtime* runtime, int32_t priority, tn_object** queue,
                                  tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        *queue = DispatchingRuntime::of(runtime).global_queue(checked_priority(priority)).detach();
    });
}

tn_status tn_runtime_main_queue(tn_runtime* runtime, tn_object** queue, tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        *queue = DispatchingRuntime::of(runtime).main_queue().detach();
    });
}
