// A queue of work items. A queue owns no thread. While it has work that could start, it is itself
// an item of its target queue or of the pool, and the thread that reaches it there runs that work.
#pragma once

#include "base/platform/barrier.hpp"
#include "base/platform/events.hpp"
#include "dispatch/dispatchable.hpp"
#include "dispatch/label.hpp"
#include "dispatch/pool/waiter.hpp"

namespace tenon::core {

// The descriptor that is readable while the main queue has work. The main queue is never an item of
// the pool, so its `is_scheduled` flag says instead that this event has been set.
struct MainQueueEvent final : DispatchAttachment, EventFd {
    static constexpr Key key = Key::MainQueueEvent;
};

class Queue : public Dispatchable {
public:
    enum class Role : std::uint8_t { Serial, Concurrent, Global, Main, Manager };

    static constexpr BuiltIn built_in = BuiltIn::Queue;
    static constexpr const char* noun = "queue";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_QUEUE; }

    explicit Queue(Role role = Role::Serial, Label label = {},
                   tn_priority priority = TN_PRIORITY_NORMAL, bool is_active = true) noexcept;
    ~Queue() override;

    // Returns Dispatchable::target(), which is always a queue or null.
    static Queue* target_of(const Dispatchable& object) noexcept {
        return static_cast<Queue*>(object.target());
    }

    tn_dispatch_type type_code() const noexcept final;
    const char* kind_name() const noexcept final;
    std::string name() const final;
    const char* label() const noexcept { return label_.c_str(); }
    bool is_global() const noexcept { return role_ == Role::Global; }
    bool is_main() const noexcept { return role_ == Role::Main; }
    bool is_serial() const noexcept { return role_ != Role::Concurrent && !is_global(); }

    // Returns true if the queue feeds the pool directly. Only then may a sync() caller run its
    // code on its own thread.
    bool is_root() const noexcept { return !target() && !is_main(); }

    // Appends an item. This cannot report a failure, so call prepare_queue(), which starts the
    // pool's threads and may fail, before creating the item.
    void push(Work& work) noexcept;

    // Appends a queue or source that targets this queue. `child_lock` holds the child's lock.
    void push_child(Dispatchable& child, ObjectLock& child_lock) noexcept;

    // Undoes push_child(). Returns false if a thread has taken the child from the queue already.
    bool remove_child(Dispatchable& child) noexcept;

    // Returns true if `match` accepts this queue or any queue in its chain of targets. `match` runs
    // under the locks of the queue that it is given and of the earlier queues in the chain.
    template <class Match> bool any_in_chain(Match match) {
        const ObjectLock locked(lock);
        return match(*this) || (target() && target_of(*this)->any_in_chain(match));
    }

    // Gives the calling thread exclusive use of the queue until give_back(). Returns false unless
    // the queue is idle, is not suspended and feeds the pool directly.
    TN_INLINE bool try_borrow() noexcept {
        const ObjectLock locked(lock);
        if (TN_UNLIKELY(!items_.empty() || running_ != 0 ||
                        is_borrowed_.load(std::memory_order_acquire) || !is_root() ||
                        is_suspended()))
            return false;
        is_borrowed_.store(true, std::memory_order_relaxed);
        return true;
    }

    // Ends try_borrow(), usually without locking. The barrier pairs with that in check_borrowed():
    // either this thread sees that another thread wants the queue, or the other sees it free. The
    // release pairs with the acquires there and in try_borrow(), so the queue's next user sees all
    // that the borrower did. Every other change of hands is ordered by the queue's lock.
    TN_INLINE void give_back() noexcept {
        is_borrowed_.store(false, std::memory_order_release);
        light_barrier();
        if (TN_UNLIKELY(is_contended_.load(std::memory_order_relaxed))) lock_and_wake();
    }

    // Appends the waiter and blocks until its turn. Returns true if the caller must now run its
    // code and then call leave(), or false if another thread has run the code for the caller.
    bool wait_for_turn(Waiter& waiter) noexcept;

    // Puts the tasks that remain in `waiter.ahead` back at the front of the queue, followed by
    // `waiter`. Call this if a sync() caller was given the queue to run the tasks ahead of it, but
    // had to stop before it could run its own code.
    void put_back(Waiter& waiter) noexcept;

    // Returns true if none of the queue's items is running.
    bool is_idle() noexcept;

    // Removes and returns the first waiting item that `match` accepts, or null. `match` runs under
    // the queue's lock.
    template <class Match> Work* take_first(const Match& match) noexcept {
        const ObjectLock locked(lock);
        Work* const found = items_.find(match);
        if (found) items_.remove(*found);
        return found;
    }
    template <class Match> bool has_any(const Match& match) noexcept {
        const ObjectLock locked(lock);
        return items_.find(match) != nullptr;
    }

    // Records that a running item has ended, and lets the next item start.
    void leave() noexcept;

    // Returns true if there is a first item, and nothing that is running keeps it from starting.
    bool can_run() noexcept final TENON_REQUIRES(lock) {
        return !items_.empty() &&
               (running_ == 0 || (!is_exclusive_ && !needs_exclusion(items_.front()))) &&
               !check_borrowed();
    }

    void wake(ObjectLock& locked) noexcept final TENON_REQUIRES(lock);

    // Returns true if the first item is a blocked sync() caller that will run on its own thread.
    // The queue need not be scheduled for such an item.
    bool has_waiter_first() const noexcept TENON_REQUIRES(lock) {
        return is_mixed_ && is_root() && !items_.empty() && items_.front().kind == Kind::Waiter;
    }

    // Takes the items that one thread is to run next: all of them if the queue is serial and holds
    // only tasks, and otherwise the first. can_run() must be true.
    WorkList begin_batch() noexcept TENON_REQUIRES(lock) {
        WorkList batch;
        mark_running(items_.front());
        if (is_serial() && !is_mixed_)
            std::swap(batch, items_);
        else
            batch.push(items_.pop());
        return batch;
    }

    // Ends begin_batch(), and puts the items that were not run back at the front.
    void end_batch(WorkList rest) noexcept TENON_REQUIRES(lock) {
        is_mixed_ |= !rest.empty() && rest.front().kind != Kind::Task;
        items_.prepend(rest);
        --running_;
    }

    // Returns true if no other item may start beside the running item.
    bool is_exclusive() const noexcept TENON_REQUIRES(lock) { return is_exclusive_; }

protected:
    void mark_running(const Work& work) noexcept TENON_REQUIRES(lock) {
        is_exclusive_ = needs_exclusion(work);
        ++running_;
    }

    WorkList items_ TENON_GUARDED_BY(lock);
    std::uint32_t running_ TENON_GUARDED_BY(lock) = 0; // Counts running batches and sync() calls.

private:
    bool needs_exclusion(const Work& work) const noexcept {
        return role_ != Role::Concurrent || work.is_barrier;
    }

    // Returns true if a thread has borrowed the queue. Its give_back() will then wake the queue.
    bool check_borrowed() noexcept {
        if (TN_LIKELY(!is_borrowed_.load(std::memory_order_acquire))) return false;
        if (!is_contended_.exchange(true)) heavy_barrier();
        return is_borrowed_.load(std::memory_order_acquire);
    }

    void append(Work& work, ObjectLock& locked) noexcept TENON_REQUIRES(lock);
    bool admit_helper(ObjectLock& locked) noexcept TENON_REQUIRES(lock);
    void set_event_if_ready() noexcept TENON_REQUIRES(lock);
    TN_SLOW void lock_and_wake() noexcept;

    const Role role_;
    bool is_exclusive_ TENON_GUARDED_BY(lock) = false;
    // False only if every waiting item is a task, rather than a sync() caller, a queue or a source.
    bool is_mixed_ TENON_GUARDED_BY(lock) = false;
    std::atomic<bool> is_borrowed_ = false;
    // True for good once a thread has found the queue borrowed. give_back() then wakes the queue.
    std::atomic<bool> is_contended_ = false;
    const Label label_;
};

static_assert(sizeof(Object) + sizeof(Queue) <= 120);

// Makes a queue or source an item of its target, or of the pool if it has no target. Does nothing
// if the object is scheduled already, is suspended or has no work that could start.
template <class T>
void schedule_if_ready(T& object, ObjectLock& locked) noexcept TENON_REQUIRES(object.lock) {
    if (object.is_scheduled || object.is_suspended() || !object.can_run()) return;
    object.is_scheduled = true;
    object.retain();
    if (Queue* const target = Queue::target_of(object)) return target->push_child(object, locked);
    locked.set_priority(object.priority());
    locked.defer(object);
}

// Appends `work` to `queue`, or submits it to the pool with `priority` if `queue` is null.
void push_to(Queue* queue, Work& work, tn_priority priority = TN_PRIORITY_NORMAL) noexcept;

} // namespace tenon::core
