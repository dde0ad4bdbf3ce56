#include "dispatch/held_queues.hpp"

#include "dispatch/dispatcher.hpp"
#include "dispatch/object_queue.hpp"
#include "dispatch/queue_scope.hpp"
#include "dispatch/sync_call.hpp"
#include "dispatch/task.hpp"
#include "gate/call_watch.hpp"

namespace tenon::core {
namespace {

constinit thread_local HeldQueues* held_by_this_thread = nullptr;

// Runs the pending work of an event source that the caller has removed from its queue. Then
// releases the internal reference that the source held while it was in the queue.
void run_source(Dispatchable& source) noexcept {
    {
        ObjectLock locked(source.lock);
        source.is_scheduled = false;
        if (!source.is_suspended() && source.can_run()) source.run_work(locked);
        source.wake(locked);
    }
    source.release();
}

// Runs `code` inside a QueueScope for `queue` and for each queue in its chain of targets, entering
// the last target first. `left` counts the queues of the chain that have not been entered yet.
void enter_chain(Queue* queue, const std::function<void()>& code, std::size_t left) {
    if (left == 0) return code();
    ExternalRef<Queue> outermost(queue);
    for (std::size_t i = 1; i < left && outermost->target(); ++i)
        outermost = queue_of(outermost->header());
    const QueueScope here(*outermost, true);
    enter_chain(queue, code, left - 1);
}

} // namespace

bool HeldQueues::add(Queue& queue) {
    bool is_new = false;
    for (ExternalRef<Queue> each(&queue); !each->is_global();) {
        if (each->is_main()) return !std::exchange(needs_main_queue_, true) || is_new;
        const auto [entry, is_added] = queues_.try_emplace(each.get());
        if (is_added) entry->second.queue = ExternalRef(each.get());
        is_new |= is_added;
        if (each->is_root()) break;
        each = queue_of(each->header());
    }
    return is_new;
}

void HeldQueues::suspend() {
    for (auto& [queue, held] : queues_) {
        if (held.is_suspended || QueueScope::find(*queue)) continue;
        held.queue->suspend();
        held.is_suspended = true;
        held.idle_at = never;
    }
}

Queue* HeldQueues::find_busy() const noexcept {
    for (const auto& [queue, held] : queues_)
        if (held.is_suspended && !held.queue->is_idle()) return held.queue.get();
    return nullptr;
}

void HeldQueues::resume() noexcept {
    is_held_ = false;
    for (auto& [queue, held] : queues_)
        if (held.is_suspended.exchange(false)) held.queue->resume();
}

void HeldQueues::resume_rested(Clock::time_point since, Clock::time_point now) noexcept {
    for (auto& [queue, held] : queues_) {
        if (!held.is_suspended || !held.queue->is_idle()) continue;
        held.idle_at = std::min(held.idle_at, now);
        const Clock::duration was_busy = held.idle_at - since;
        if (now - held.idle_at >= time_to_give_way(was_busy, was_busy) &&
            held.is_suspended.exchange(false))
            held.queue->resume();
    }
}

void HeldQueues::run_as_item_of(Queue* queue, const std::function<void()>& code) {
    std::size_t length = 0;
    if (queue && !queue->is_global())
        queue->any_in_chain([&](const Queue&) { return ++length, false; });
    enter_chain(queue, code, length);
}

HeldQueues::Holder::Holder(HeldQueues& held) noexcept : held_(held) {
    if (held.runtime_.get<MainThread>().is_this_thread())
        main_ = held.runtime_.get<Dispatcher>().existing_main_queue();
    if (auto* const main = static_cast<MainQueue*>(main_.get())) {
        has_occupied_ = main->try_occupy();
        held.rest_of_batch_ = main->rest_of_batch();
        if (has_occupied_ || held.rest_of_batch_) held.main_ = main;
    }
    held.is_held_ = true;
    held_by_this_thread = &held;
}

HeldQueues::Holder::~Holder() {
    held_by_this_thread = nullptr;
    held_.main_ = nullptr;
    if (has_occupied_) main_->leave();
}

HeldQueues* HeldQueues::covering(Queue& queue) noexcept {
    HeldQueues* const held = held_by_this_thread;
    if (TN_LIKELY(!held)) return nullptr;
    const auto is_held = [&](const Queue& each) {
        return &each == held->main_ || (held->is_held_ && held->queues_.contains(&each));
    };
    return queue.any_in_chain(is_held) ? held : nullptr;
}

bool HeldQueues::is_own(const Work& work) const noexcept {
    if (work.kind == Work::Kind::Waiter) return false;
    const Object* const home = work.kind == Work::Kind::Task
                                   ? static_cast<const Task&>(work).home()
                                   : static_cast<const Dispatchable&>(work).pending_home();
    return home && is_own_(*home);
}

bool HeldQueues::has_own_work(MainQueue& queue) const noexcept {
    const auto match = [&](const Work& work) { return is_own(work); };
    const WorkList* const batch = queue.rest_of_batch();
    return (batch && batch->find(match)) || queue.has_any(match);
}

Work* HeldQueues::take_first(Queue& queue, const std::function<bool(const Work&)>& match) noexcept {
    if (&queue == main_ && rest_of_batch_) {
        const Lock lock(batch_mutex_);
        if (Work* const found = rest_of_batch_->find(match))
            return rest_of_batch_->remove(*found), found;
    }
    return queue.take_first(match);
}

void HeldQueues::release_waiters(std::uintptr_t joined, bool is_stuck) noexcept {
    const auto release = [&](Queue& queue) {
        const bool needs_main =
            queue.any_in_chain([](const Queue& each) { return each.is_main(); });
        if (!needs_main && !is_held_) return;
        const auto match = [&](const Work& work) {
            return work.kind == Work::Kind::Waiter &&
                   ((is_stuck && needs_main) ||
                    scheduler::is_within_thread(joined, static_cast<const SyncCall&>(work).thread));
        };
        while (auto* const waiter = static_cast<SyncCall*>(take_first(queue, std::ref(match)))) {
            if (needs_main)
                waiter->error = tn_error_new(
                    TN_TIMED_OUT, "the main queue's thread is in a hook of a reload, and is "
                                  "waiting for this thread; use async instead of sync");
            else
                waiter->lent_by = this;
            waiter->wake(Waiter::served);
        }
    };
    if (main_) release(*main_);
    for (auto& [queue, held] : queues_) release(*held.queue);
}

// Runs at most 4096 items, so that a task which keeps submitting itself cannot keep this function
// from returning.
void HeldQueues::run_own_work(Queue& queue) noexcept {
    const auto match = [&](const Work& work) { return is_own(work); };
    for (int count = 0; count < 4096; ++count) {
        Work* const work = take_first(queue, match);
        if (!work) return;
        const QueueScope here(queue, true);
        if (work->kind == Work::Kind::Task)
            static_cast<Task*>(work)->finish(true);
        else
            run_source(*static_cast<Dispatchable*>(work));
    }
}

void HeldQueues::run_own_work() noexcept {
    if (main_) run_own_work(*main_);
    for (auto& [queue, held] : queues_)
        if (is_held_) run_own_work(*held.queue);
}

} // namespace tenon::core
