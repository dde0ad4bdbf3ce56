#include "dispatch/queue.hpp"

#include <fmt/format.h>

#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/target_chain.hpp"

namespace tenon::core {

Queue::Queue(Role role, Label label, tn_priority priority, bool is_active) noexcept
    : Dispatchable(is_active, priority), role_(role), label_(std::move(label)) {
    is_immortal_ = role != Role::Serial && role != Role::Concurrent;
}

Queue::~Queue() {
    if (!target()) return;
    const Lock chains(target_chain::mutex);
    target_chain::unlink(*this);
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

TN_INLINE void Queue::append(Work& work, ObjectLock& locked) noexcept {
    const bool was_empty = items_.empty();
    is_mixed_ = (is_mixed_ && !was_empty) || work.kind != Kind::Task;
    items_.push(work);
    if (was_empty || work.kind == Kind::Waiter) wake(locked);
}

void Queue::push(Work& work) noexcept {
    if (is_global()) return thread_pool::submit(work, priority());
    ObjectLock locked(lock);
    append(work, locked);
}

void Queue::push_child(Dispatchable& child, ObjectLock& child_lock) noexcept {
    ObjectLock locked(lock);
    append(child, locked);
    child_lock.set_priority(locked.priority());
    locked.defer_all_to(child_lock);
}

bool Queue::remove_child(Dispatchable& child) noexcept {
    const ObjectLock locked(lock);
    return items_.remove(child);
}

void Queue::set_event_if_ready() noexcept {
    const auto* const event = find_attachment<MainQueueEvent>();
    if (event && can_run() && !std::exchange(is_scheduled, true)) event->set();
}

void Queue::wake(ObjectLock& locked) noexcept {
    if (TN_UNLIKELY(is_main())) return set_event_if_ready();
    while (has_waiter_first()) {
        if (is_suspended() || !can_run()) return;
        mark_running(items_.front());
        locked.defer(items_.pop());
    }
    if (TN_UNLIKELY(is_mixed_) && admit_helper(locked)) return;
    schedule_if_ready(*this, locked);
}

// If only tasks are ahead of a sync() caller that can run them itself, hands those tasks to the
// caller, wakes it and returns true. If this queue is also waiting in the pool, the worker that
// takes it finds nothing to do. Child queues and sources are never handed over, since a change of
// their target must find them in this queue.
bool Queue::admit_helper(ObjectLock& locked) noexcept {
    if (role_ != Role::Serial || !is_root() || is_suspended() || !can_run()) return false;
    Work* const first = items_.find([](const Work& each) { return each.kind != Kind::Task; });
    if (!first || first->kind != Kind::Waiter) return false;
    auto& waiter = static_cast<Waiter&>(*first);
    if (!waiter.can_help) return false;
    while (&items_.front() != first) waiter.ahead.push(items_.pop());
    mark_running(waiter);
    locked.defer(items_.pop());
    return true;
}

void Queue::lock_and_wake() noexcept {
    ObjectLock locked(lock);
    wake(locked);
}

bool Queue::wait_for_turn(Waiter& waiter) noexcept {
    waiter.line = this;
    push(waiter);
    return waiter.wait() == Waiter::admitted;
}

void Queue::put_back(Waiter& waiter) noexcept {
    ObjectLock locked(lock);
    waiter.ahead.push(waiter);
    end_batch(std::exchange(waiter.ahead, {}));
    is_mixed_ = true;
    wake(locked);
}

bool Queue::is_idle() noexcept {
    const ObjectLock locked(lock);
    return running_ == 0 && !check_borrowed();
}

void Queue::leave() noexcept {
    ObjectLock locked(lock);
    --running_;
    wake(locked);
}

void push_to(Queue* queue, Work& work, tn_priority priority) noexcept {
    queue ? queue->push(work) : thread_pool::submit(work, priority);
}

} // namespace tenon::core
