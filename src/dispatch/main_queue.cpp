#include "dispatch/main_queue.hpp"

#include "dispatch/runner.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {

MainQueue& MainQueue::of(const tn_object* handle) {
    Queue& queue = from<Queue>(handle);
    if (!queue.is_main())
        fail(TN_WRONG_TYPE, "only the main queue can be drained, and this is a {}",
             queue.kind_name());
    return static_cast<MainQueue&>(queue);
}

int MainQueue::descriptor() {
    const auto& event = attachment<MainQueueEvent>();
    ObjectLock locked(lock);
    wake(locked); // Sets a new event if the queue has work already.
    return event.descriptor();
}

bool MainQueue::drain(Clock::time_point deadline) {
    Object& object = header();
    const Entry keeps_queue(enter(*object.gate, &object));
    WorkList batch;
    for (;;) {
        {
            const ObjectLock locked(lock);
            if (running_ != 0) break;
            if (std::exchange(is_scheduled, false)) find_attachment<MainQueueEvent>()->reset();
            std::swap(batch, items_);
            if (!batch.empty()) {
                mark_running(batch.front());
                break;
            }
        }
        if (Clock::now() >= deadline) return false;
        wait_until_ready(descriptor(), Direction::Read, deadline);
    }
    if (batch.empty()) fail(TN_WRONG_STATE, "the main queue is being drained already");

    {
        const QueueWorkerScope working;
        Runner runner(false);
        const QueueScope scope(*this, true);
        // The whole batch runs, since the main queue cannot be suspended or given a target.
        runner.perform_all(batch);
    }
    leave();
    return true;
}

// Discards the tasks, since nobody can drain the queue any more. The queue can hold only tasks,
// because any other kind of item would hold a reference to the queue.
void MainQueue::on_released() noexcept {
    WorkList discarded;
    {
        const ObjectLock locked(lock);
        is_scheduled = false;
        std::swap(discarded, items_);
    }
    while (!discarded.empty()) static_cast<Task&>(discarded.pop()).finish(false);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_drain(tn_object* queue, int64_t timeout_ns, bool* found,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        const bool had_work = MainQueue::of(queue).drain(deadline_after(timeout_ns));
        if (found) *found = had_work;
    });
}

tn_status tn_queue_descriptor(tn_object* queue, int* descriptor, tn_error** error) noexcept {
    return guard(error, [&] {
        require(descriptor, "the descriptor");
        *descriptor = MainQueue::of(queue).descriptor();
    });
}
