#include "dispatch/queues/queue.hpp"

#include "base/descriptor.hpp"
#include "dispatch/pool/wait.hpp"
#include "dispatch/pool/workers.hpp"
#include "dispatch/runner.hpp"
#include "dispatch/runtime.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {

Queue::Queue(Role role, Label label, tn_priority priority, bool is_active) noexcept
    : Dispatchable(is_active, priority), role_(role), label_(std::move(label)) {
    is_immortal_ = role != Role::Serial && role != Role::Concurrent;
}

tn_dispatch_type Queue::type_code() const noexcept {
    return is_global()              ? TN_DISPATCH_GLOBAL_QUEUE
           : role_ == Role::Manager ? TN_DISPATCH_MANAGER_QUEUE
                                    : TN_DISPATCH_QUEUE;
}

const char* Queue::kind_name() const noexcept {
    static constexpr const char* kinds[] = {"serial queue", "concurrent queue", "global queue",
                                            "main queue", "manager queue"};
    return kinds[static_cast<std::size_t>(role_)];
}

std::string Queue::name() const {
    return *label() && role_ != Role::Main ? fmt::format("{} {}", kind_name(), label())
                                           : kind_name();
}

void Queue::prepare() const {
    if (role_ != Role::Main) workers::start();
}

TN_INLINE void Queue::append(Work& work, Locked& lock) noexcept {
    const bool was_empty = items_.empty();
    is_mixed_ = (is_mixed_ && !was_empty) || work.kind != Kind::Task;
    items_.push(work);
    if (was_empty) wake(lock);
}

void Queue::push(Work& work) noexcept {
    if (is_global()) return workers::submit(work, priority());
    Locked lock(*this);
    append(work, lock);
}

void Queue::push(Dispatchable& feeder, Locked& feeders_lock) noexcept {
    Locked lock(*this);
    append(feeder, lock);
    feeders_lock.set_priority(lock.priority());
    lock.defer_all_to(feeders_lock);
}

bool Queue::withdraw(Dispatchable& feeder) noexcept {
    const Locked lock(*this);
    return items_.remove(feeder);
}

bool Queue::is_lent() noexcept {
    if (TN_LIKELY(!is_lent_.load(std::memory_order_acquire))) return false;
    if (!is_contended_.exchange(true)) heavy_barrier();
    return is_lent_.load(std::memory_order_acquire);
}

// Whether the first item could start.
bool Queue::probe() noexcept {
    return !items_.empty() &&
           (running_ == 0 || (!is_exclusive_ && !needs_exclusion(items_.front()))) && !is_lent();
}

// Such a one is let in, and needs no place in the target.
bool Queue::has_waiter_first() const noexcept {
    return is_mixed_ && is_root() && !items_.empty() && items_.front().kind == Kind::Waiter;
}

void Queue::begin(const Work& work) noexcept {
    is_exclusive_ = needs_exclusion(work);
    ++running_;
}

void Queue::wake(Locked& lock) noexcept {
    if (TN_UNLIKELY(role_ == Role::Main)) return ring_if_ready();
    while (has_waiter_first()) {
        if (is_suspended() || !probe()) return;
        begin(items_.front());
        lock.defer(items_.pop());
    }
    Dispatchable::wake(lock);
}

void Queue::poke() noexcept {
    Locked lock(*this);
    wake(lock);
}

void Queue::invoke(Runner& runner, Locked& lock) noexcept {
    for (bool goes_on = true; goes_on && !has_waiter_first();) {
        WorkList batch;
        begin(items_.front());
        if (is_serial() && !is_mixed_)
            std::swap(batch, items_);
        else
            batch.push(items_.pop());
        const Occupancy here(*this, is_exclusive_);
        if (!is_exclusive_) wake(lock); // Another thread may take the next.

        lock.unlock();
        goes_on = runner.perform_all(batch);
        runner.flush();
        lock.lock();

        is_mixed_ |= !batch.empty() && batch.front().kind != Kind::Task;
        items_.prepend(batch);
        --running_;
        // Its target's other items get a turn after each batch.
        goes_on = goes_on && is_root() && runner.may_go_on() && !workers::has_work() && probe();
    }
}

bool Queue::wait_for_turn(Waiter& waiter) noexcept {
    push(waiter);
    return waiter.wait() == Waiter::admitted;
}

void Queue::leave() noexcept {
    Locked lock(*this);
    --running_;
    wake(lock);
}

void prepare_target(const Queue* queue) {
    workers::refuse_after_fork();
    queue ? queue->prepare() : workers::start();
}

void push_to(Queue* queue, Work& work, tn_priority priority) noexcept {
    queue ? queue->push(work) : workers::submit(work, priority);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_new(tn_runtime* runtime, const tn_queue_desc* desc, tn_object** queue,
                       tn_error** error) noexcept {
    return guard(error, [&] {
        require(queue, "the queue");
        const std::uint32_t flags = require_descriptor(desc, "the descriptor").flags;
        *queue = DispatchingRuntime::of(runtime)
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
    return state && Occupancy::find(*state);
}

tn_status tn_queue_async(tn_object* queue, const tn_task_desc* task, tn_error** error) noexcept {
    return guard(error, [&] {
        Queue& state = from<Queue>(queue);
        state.prepare();
        state.push(*Task::make(task, *queue).release());
    });
}
