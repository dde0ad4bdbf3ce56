#include "dispatch/main_queue.hpp"

#include "dispatch/runner.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {

void MainThread::require_drainer() const {
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(5);
    while (is_this_thread() && !has_drained && !is_promised) {
        if (Clock::now() > deadline)
            fail(TN_WRONG_STATE,
                 "no thread has drained the main queue, so this wait would never "
                 "end; call drain() once on this thread, or keep calling it on another");
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

bool MainQueue::has_been_served() const noexcept {
    return Class::of(header()).runtime->get<MainThread>().has_drained ||
           find_attachment<MainQueueEvent>();
}

WorkList* MainQueue::rest_of_batch() const noexcept {
    for (const QueueScope* each = QueueScope::innermost(); each; each = each->outer)
        if (&each->queue == this && each->rest_of_batch) return each->rest_of_batch;
    return nullptr;
}

bool MainQueue::try_occupy() noexcept {
    const ObjectLock locked(lock);
    if (running_ != 0) return false;
    mark_running(*this);
    return true;
}

bool MainQueue::run_next() noexcept {
    WorkList* const batch = rest_of_batch();
    if (!batch && !try_occupy()) return false;
    Work* const work =
        batch && !batch->empty() ? &batch->pop() : take_first([](const Work&) { return true; });
    if (work) {
        Runner runner(false);
        const QueueScope scope(*this, true);
        runner.perform(*work);
    }
    if (!batch) leave();
    return work != nullptr;
}

void MainQueue::run_until_finished(Group& group) {
    const MainThread& thread = Class::of(header()).runtime->get<MainThread>();
    thread.require_drainer();
    while (thread.has_this_thread_drained() && !group.wait({}))
        if (!run_next()) group.wait(Clock::now() + std::chrono::milliseconds(1));
}

MainQueue& MainQueue::of(const tn_object* handle) {
    Queue& queue = from<Queue>(handle);
    if (!queue.is_main())
        fail(TN_WRONG_TYPE, "only the main queue can be drained, and this is a {}",
             queue.kind_name());
    return static_cast<MainQueue&>(queue);
}

int MainQueue::descriptor() {
    // A thread that asks for the descriptor is about to take the queue over.
    if (MainThread& thread = Class::of(header()).runtime->get<MainThread>();
        !thread.is_this_thread()) {
        thread.is_promised = true;
        thread.has_drained = false;
    }
    const auto& event = attachment<MainQueueEvent>();
    ObjectLock locked(lock);
    wake(locked); // If the event has just been created and work is waiting, this sets the event.
    return event.descriptor();
}

bool MainQueue::drain(Clock::time_point deadline) {
    Object& object = header();
    const Entry keeps_queue(enter(*object.gate, &object));
    MainThread& thread = Class::of(object).runtime->get<MainThread>();
    thread.id = std::this_thread::get_id();
    thread.has_drained.store(true, std::memory_order_release);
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
        Runner runner(false);
        QueueScope scope(*this, true);
        scope.rest_of_batch = &batch;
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
