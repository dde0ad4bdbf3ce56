// Tasks that wait for their time.
#include "dispatch/queues/queue.hpp"
#include "dispatch/sources/manager.hpp"
#include "dispatch/sources/timetable.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {
namespace {

// It goes through the queue itself. The manager then never releases the queue, which could run
// users' code.
struct Delayed final : Job, Appointment {
    explicit Delayed(Queue& on) : queue(&on) {}

    void expire() noexcept override { queue->push(*carrier); }
    void run() noexcept override { task.release()->finish(true); }

    External<Queue> queue;
    Task::Ptr task;
    Task* carrier = nullptr; // Owns this.
};

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_after(tn_object* queue, int64_t delay_ns, const tn_task_desc* task,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        const Clock::time_point time = deadline_after(delay_ns);
        Queue& state = from<Queue>(queue);
        state.prepare();
        auto made = std::make_unique<Delayed>(state);
        Delayed& delayed = *made;
        Task::Ptr carrier = Task::make(std::move(made));
        delayed.task = Task::make(task, *queue);
        carrier->is_barrier = delayed.task->is_barrier;
        delayed.carrier = carrier.release();
        const ManagerTurn turn;
        delayed.schedule(time);
    });
}
