// Submits tasks to a queue after a delay.
#include "dispatch/post.hpp"
#include "dispatch/task.hpp"
#include "dispatch/timeout.hpp"

namespace tenon::core {
namespace {

// A user's task that waits for its delay to pass. The manager thread then pushes this whole job to
// the queue, and not just the task. That way the manager thread never releases the job's reference
// to the queue, which could run users' code.
struct Delayed final : Job, Timeout {
    explicit Delayed(Queue& on) : queue(&on) {}

    void expire() noexcept override { queue->push(*carrier); }
    void run() noexcept override { task.release()->finish(true); }
    const Object* home() const noexcept override { return task->home(); }

    ExternalRef<Queue> queue;
    Task::Ptr task;
    Task* carrier = nullptr; // The task that runs and owns this job.
};

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_after(tn_object* queue, int64_t delay_ns, const tn_task_desc* task,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        const Clock::time_point time = deadline_after(delay_ns);
        Queue& state = from<Queue>(queue);
        prepare_queue(state);
        auto made = std::make_unique<Delayed>(state);
        Delayed& delayed = *made;
        Task::Ptr carrier = Task::make(std::move(made));
        delayed.task = Task::make(task, *queue);
        // A reload need not wait for a long chain of tasks that each submit the next. It may stop
        // their object, and only then wait for the last task, with callers blocked. So a task with
        // a long delay must not count as part of a chain.
        if (duration_of(delay_ns) > std::chrono::milliseconds(20)) delayed.task->break_chain();
        carrier->is_barrier = delayed.task->is_barrier;
        delayed.carrier = carrier.release();
        const ManagerLock manager_lock;
        delayed.schedule(time);
    });
}
