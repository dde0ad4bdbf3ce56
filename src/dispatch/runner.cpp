#include "dispatch/runner.hpp"

#include <type_traits>

#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/sync_call.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {

const Queue* Runner::current_queue() const noexcept {
    return QueueScope::innermost() != outer_scope_ ? &QueueScope::innermost()->queue : nullptr;
}

bool Runner::check_queues(std::uint64_t interrupts) noexcept {
    if (is_on_worker_ && thread_pool::is_halted()) return false;
    for (const QueueScope* each = QueueScope::innermost(); each != outer_scope_;
         each = each->outer) {
        const Queue* const parent = each->outer != outer_scope_ ? &each->outer->queue : nullptr;
        if (each->queue.is_suspended() || each->queue.target() != parent) return false;
    }
    seen_interrupts_ = interrupts;
    return true;
}

void Runner::drain(Queue& queue, ObjectLock& locked) noexcept {
    for (bool continues = true; continues && !queue.has_waiter_first();) {
        WorkList batch = queue.begin_batch();
        QueueScope scope(queue, queue.is_exclusive());
        scope.rest_of_batch = &batch;
        if (!queue.is_exclusive()) queue.wake(locked); // Another thread may take the next item.
        {
            const ObjectUnlock unlocked(queue.lock, locked);
            continues = perform_all(batch);
            flush_group();
        }
        queue.end_batch(batch);
        // Take another batch only if this queue feeds the pool directly and no other work is
        // waiting in the pool, so that a busy queue does not starve other queues.
        continues = continues && queue.is_root() && may_continue() && !thread_pool::has_work() &&
                    queue.can_run();
    }
}

// Not inlined, so that perform() saves few registers when it runs a task.
template <class T> [[gnu::noinline]] void Runner::run_scheduled(T& object) noexcept {
    {
        ObjectLock locked(object.lock);
        object.is_scheduled = false;
        // The object may have been given another target since it was scheduled.
        if (object.target() == current_queue() && !object.is_suspended() && may_continue() &&
            object.can_run()) {
            if constexpr (std::is_same_v<T, Queue>)
                drain(object, locked);
            else
                object.run_work(locked);
        }
        object.wake(locked);
    }
    object.release();
}

void Runner::perform(Work& work) noexcept {
    if (TN_LIKELY(work.kind == Work::Kind::Task)) {
        auto& task = static_cast<Task&>(work);
        if (TN_UNLIKELY(task.group() != group_)) {
            flush_group();
            group_ = task.group();
        }
        ++finished_tasks_;
        return task.finish_without_leaving_group(true);
    }
    flush_group();
    if (work.kind == Work::Kind::Waiter) return static_cast<SyncCall&>(work).serve();
    auto& object = static_cast<Dispatchable&>(work);
    if (object.type_code() == TN_DISPATCH_QUEUE)
        run_scheduled(static_cast<Queue&>(object));
    else
        run_scheduled(object);
}

bool Runner::perform_all(WorkList& batch) noexcept {
    const std::uint32_t start = batch.front().next ? scheduler::tick() : 0;
    const bool has_target = QueueScope::innermost()->outer != outer_scope_;
    // Never leave a queue or source in the batch. A concurrent change of its target would miss it
    // there, and it would then be put back into its old target.
    while (batch.front().kind == Work::Kind::Object || may_continue()) {
        Work& work = batch.pop();
        if (!batch.empty()) __builtin_prefetch(&batch.front(), 1);
        perform(work);
        if (batch.empty()) return true;
        if ((has_target || (is_on_worker_ && thread_pool::has_work())) &&
            scheduler::tick() != start)
            break;
    }
    return false;
}

bool Runner::perform_ahead(WorkList& tasks) noexcept {
    while (!tasks.empty() && may_continue()) perform(tasks.pop());
    return tasks.empty() && may_continue();
}

void Runner::flush_group() noexcept {
    const std::int64_t finished = std::exchange(finished_tasks_, 0);
    if (group_) std::exchange(group_, nullptr)->leave(finished);
}

} // namespace tenon::core
