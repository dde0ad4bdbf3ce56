#include "dispatch/sync.hpp"

#include <fmt/format.h>

#include "dispatch/held_queues.hpp"
#include "dispatch/main_queue.hpp"
#include "dispatch/runner.hpp"
#include "dispatch/sync_call.hpp"
#include "function/pending_work.hpp"

namespace tenon::core {
namespace {

// Runs the tasks that were ahead of this sync() caller in the queue, and are now in `waiter.ahead`.
// Returns false if it had to stop, because the queue was suspended or given a target.
bool run_items_ahead(Queue& queue, Waiter& waiter) noexcept {
    const WorkScope for_nobody(nullptr);
    Runner runner(false);
    QueueScope here(queue, true);
    here.hides_outer = true;
    here.rest_of_batch = &waiter.ahead;
    return runner.perform_ahead(waiter.ahead);
}

// Waits for the sync() caller's turn on the queue, and runs any earlier tasks that the queue hands
// to it. Returns true if the caller now holds the queue. Returns false if another thread has run
// the caller's code, or a reload has ended the wait (see HeldQueues::release_waiters()).
bool wait_and_help(Queue& queue, Waiter& waiter) noexcept {
    if (!queue.wait_for_turn(waiter)) return false;
    while (!waiter.ahead.empty() && !run_items_ahead(queue, waiter)) {
        queue.put_back(waiter);
        if (waiter.wait() != Waiter::admitted) return false;
    }
    return true;
}

bool is_ours_alone(const Queue& queue) noexcept {
    const QueueScope* const found = QueueScope::find(queue);
    return found && found->is_exclusive;
}

// The thread that drains the main queue would wait for itself, so it runs the earlier tasks and
// then the caller's code. Returns false, having run none of that code, if another thread is to run
// it.
bool sync_on_main_thread(Queue& queue, void (*run)(void*), void* context) {
    if (!queue.any_in_chain([](const Queue& each) { return each.is_main(); })) return false;
    const MainThread& thread = Class::of(queue.header()).runtime->get<MainThread>();
    thread.require_drainer();
    if (!thread.has_this_thread_drained()) return false;
    if (!queue.is_main())
        fail(
            TN_WRONG_STATE,
            "a synchronous call on {} would never end, because its target is the main queue, which "
            "this thread drains; use submit() and get() instead",
            queue.name());
    auto& main = static_cast<MainQueue&>(queue);
    if (guard(nullptr, [&] { main.drain({}); }) != TN_OK || !main.try_occupy()) return false;
    {
        const QueueScope here(main, true);
        run(context);
    }
    main.leave();
    return true;
}

// Handles every case in which the caller cannot simply borrow an idle queue.
TN_SLOW void sync_slow_path(Queue& queue, bool is_exclusive, void (*run)(void*), void* context) {
    if (queue.is_global()) return run(context);
    if (HeldQueues* const held = HeldQueues::covering(queue)) {
        held->run_own_work();
        const QueueScope here(queue, is_exclusive);
        return run(context);
    }
    if (QueueScope::innermost()) {
        const QueueScope* const already = QueueScope::find(queue);
        // Run a nested call on a concurrent queue at once. If it were queued behind a barrier, it
        // would deadlock, because the barrier waits for the outer call.
        if (already && !is_exclusive) {
            const QueueScope again(queue, false);
            return run(context);
        }
        if (already || queue.any_in_chain(is_ours_alone))
            fatal(fmt::format("deadlock: a synchronous call on {}, which waits for the caller",
                              queue.name()));
    }

    if (sync_on_main_thread(queue, run, context)) return;

    SyncCall waiter(is_exclusive, run, context);
    if (!wait_and_help(queue, waiter)) {
        if (!waiter.lent_by) return tn_raise(waiter.error);
        static_cast<HeldQueues*>(waiter.lent_by)->run_own_work(queue);
        const QueueScope here(queue, is_exclusive);
        return run(context);
    }
    {
        const QueueScope here(queue, is_exclusive);
        run(context);
    }
    queue.leave();
}

TN_INLINE void sync_in_frame(const Entry& entry, Queue& queue, bool as_barrier, void (*run)(void*),
                             void* context) {
    const bool is_exclusive = queue.is_serial() || (as_barrier && !queue.is_global());
    if (TN_LIKELY(is_exclusive && queue.try_borrow())) {
        const QueueScope here(queue, true);
        run(context);
        queue.give_back();
    } else {
        sync_slow_path(queue, is_exclusive, run, context);
    }
    entry.check();
}

// The code belongs to the object whose code has called sync(), if there is one.
[[gnu::noinline]] void sync_within_call(Queue& queue, bool as_barrier, void (*run)(void*),
                                        void* context) {
    const DelegatedCall call(running_home(), *queue.header().gate, &queue.header());
    sync_in_frame(call.entry, queue, as_barrier, run, context);
}

// The frame keeps the queue alive, even if the code releases it.
TN_INLINE void sync_inline(Queue& queue, bool as_barrier, void (*run)(void*), void* context) {
    if (is_in_call()) return sync_within_call(queue, as_barrier, run, context);
    const Entry entry(push_frame(queue.header().gate, &queue.header()));
    sync_in_frame(entry, queue, as_barrier, run, context);
}

} // namespace

void run_sync(Queue& queue, bool as_barrier, void (*run)(void*), void* context) {
    sync_inline(queue, as_barrier, run, context);
}

void run_on_or_within(Queue& queue, const std::function<void()>& work) {
    const bool is_main_thread =
        Class::of(queue.header()).runtime->get<MainThread>().is_this_thread();
    const auto is_ours = [&](const Queue& each) {
        return is_ours_alone(each) || (is_main_thread && each.is_main());
    };
    if (queue.is_global() || queue.any_in_chain(is_ours)) return work();
    run_sync(
        queue, false,
        [](void* context) { (*static_cast<const std::function<void()>*>(context))(); },
        const_cast<std::function<void()>*>(&work));
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_sync(tn_object* queue, uint32_t flags, void (*run)(void*), void* context,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        sync_inline(from<Queue>(queue), flags & TN_TASK_BARRIER, &require(run, "the function"),
                    context);
    });
}
