// Runs work items on the calling thread, for a worker of the pool or for the main queue's drain().
// An item that is itself a queue is drained recursively.
#pragma once

#include <atomic>
#include <cstdint>

#include "dispatch/group.hpp"
#include "dispatch/pool/interrupts.hpp"
#include "dispatch/queue_scope.hpp"

namespace tenon::core {

class Runner {
public:
    // A runner on a worker stops when the pool halts, and gives way to the pool's other work every
    // few milliseconds.
    explicit Runner(bool is_on_worker) noexcept : is_on_worker_(is_on_worker) {}
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner() { flush_group(); }

    void perform(Work& work) noexcept;

    // Runs the items in order. Returns false if it had to stop, and leaves the rest in `batch`.
    bool perform_all(WorkList& batch) noexcept;

    // Runs the tasks that were ahead of a sync() caller in its queue. Returns false if the queue
    // has been suspended or given a target, and leaves the rest in `tasks`. Unlike perform_all(),
    // this never stops to let other work run. Nor does it stop while the process exits, since the
    // sync() call could then never return.
    bool perform_ahead(WorkList& tasks) noexcept;

private:
    // Returns the innermost queue that this runner is draining, or null if it is draining none.
    const Queue* current_queue() const noexcept;

    // Returns false once a queue that this runner is draining has been suspended or given another
    // target, or once the pool has halted.
    bool may_continue() noexcept {
        const std::uint64_t now = runner_interrupts.count.load(std::memory_order_acquire);
        return TN_LIKELY(now == seen_interrupts_) || check_queues(now);
    }
    bool check_queues(std::uint64_t interrupts) noexcept;

    // Runs a queue or source that has reached the front of its target.
    template <class T> void run_scheduled(T& object) noexcept;
    void drain(Queue& queue, ObjectLock& locked) noexcept TENON_REQUIRES(queue.lock);

    // Tells `group_` of its finished tasks. Consecutive tasks of one group are reported together,
    // which saves an atomic operation for each task.
    void flush_group() noexcept;

    const bool is_on_worker_;
    const QueueScope* const outer_scope_ = QueueScope::innermost();
    std::uint64_t seen_interrupts_ = 0;
    Group* group_ = nullptr;
    std::int64_t finished_tasks_ = 0;
};

} // namespace tenon::core
