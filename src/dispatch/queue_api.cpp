// The C functions that create queues, describe them and submit tasks to them.
#include "base/descriptor.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/post.hpp"
#include "dispatch/queue.hpp"
#include "dispatch/queue_scope.hpp"
#include "dispatch/task.hpp"

using namespace tenon::core;

tn_status tn_queue_new(tn_runtime* runtime, const tn_queue_desc* desc, tn_object** queue,
                       tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        const std::uint32_t flags = require_descriptor(desc, "the descriptor").flags;
        *queue = Dispatcher::of(runtime)
                     .make<Queue>(flags & TN_QUEUE_CONCURRENT ? Queue::Role::Concurrent
                                                              : Queue::Role::Serial,
                                  Label(desc->label ? desc->label : ""),
                                  checked_priority(desc->priority), !(flags & TN_QUEUE_INACTIVE))
                     .detach();
    });
}

const char* tn_queue_label(const tn_object* queue) noexcept {
    const Queue* const state = try_from<Queue>(queue);
    return state ? state->label() : "";
}

bool tn_queue_is_current(const tn_object* queue) noexcept {
    const Queue* const state = try_from<Queue>(queue);
    return state && QueueScope::is_work_of(*state);
}

tn_status tn_queue_async(tn_object* queue, const tn_task_desc* task, tn_error** error) noexcept {
    return guard(error, [&] {
        Queue& state = from<Queue>(queue);
        prepare_queue(state);
        state.push(*Task::make(task, *queue).release());
    });
}

tn_status tn_runtime_global_queue(tn_runtime* runtime, int32_t priority, tn_object** queue,
                                  tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        *queue = Dispatcher::of(runtime).global_queue(checked_priority(priority)).detach();
    });
}

tn_status tn_runtime_main_queue(tn_runtime* runtime, tn_object** queue, tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        *queue = Dispatcher::of(runtime).main_queue().detach();
    });
}
