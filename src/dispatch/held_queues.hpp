// Gives one thread, the "holder", exclusive use of many queues at once, as if it were running a
// task of each. A reload holds its objects' queues in this way while it runs their hooks. The
// queues are simply suspended, so holding them ties up no other thread.
#pragma once

#include <functional>
#include <map>

#include "dispatch/main_queue.hpp"

namespace tenon::core {

class HeldQueues {
public:
    // `is_own` selects the objects whose queued work the holder may run while it holds the queues,
    // ahead of any other waiting items. See run_own_work().
    HeldQueues(tn_runtime& runtime, std::function<bool(const Object&)> is_own) noexcept
        : runtime_(runtime), is_own_(std::move(is_own)) {}
    HeldQueues(const HeldQueues&) = delete;
    HeldQueues& operator=(const HeldQueues&) = delete;
    ~HeldQueues() { resume(); }

    // Adds the queue and its chain of target queues to the set that will be held. Returns true if
    // any of them was not in the set yet.
    bool add(Queue& queue);

    bool empty() const noexcept { return queues_.empty(); }
    bool has_suspended(const Queue& queue) const noexcept {
        const auto found = queues_.find(&queue);
        return found != queues_.end() && found->second.is_suspended;
    }
    bool needs_main_queue() const noexcept { return needs_main_queue_; }

    // Suspends the queues that have been added, so that they start no further items. Skips the main
    // queue, and any queue of which the calling thread is running an item.
    void suspend();

    // Returns a suspended queue that is still running an item, or null.
    Queue* find_busy() const noexcept;

    // Resumes every queue that suspend() has suspended.
    void resume() noexcept;

    // Resumes each suspended queue that has been idle for long enough. `since` is when the reload
    // last failed to close its gates. A queue that stayed busy for long after that is kept
    // suspended for about twice as long once idle, so that the reload's next attempt can find it
    // idle.
    void resume_rested(Clock::time_point since, Clock::time_point now) noexcept;

    // Runs `code` on this thread as if it were a task of the held queue `queue`, and so also of
    // that queue's targets. If `queue` is null or global, simply runs `code`.
    static void run_as_item_of(Queue* queue, const std::function<void()>& code);

    // Gives the calling thread the use of the queues in `held`, for the length of a scope. If the
    // calling thread is the main queue's thread, it takes the main queue too.
    class Holder {
    public:
        explicit Holder(HeldQueues& held) noexcept;
        Holder(const Holder&) = delete;
        Holder& operator=(const Holder&) = delete;
        ~Holder();

        // Returns false if the queues to be held include the main queue, and this thread could not
        // take it.
        explicit operator bool() const noexcept { return held_.main_ || !held_.needs_main_queue_; }

    private:
        HeldQueues& held_;
        ExternalRef<Queue> main_;
        bool has_occupied_ = false;
    };

    // Returns the HeldQueues that the calling thread holds, if they include `queue` or one of its
    // targets. Otherwise returns null.
    static HeldQueues* covering(Queue& queue) noexcept;

    // Runs the work that is waiting in the held queues and belongs to objects that `is_own_`
    // accepts. Only the thread that holds the queues may call this.
    void run_own_work() noexcept;

    // Runs the work that is waiting in `queue` and belongs to objects that `is_own_` accepts.
    // Either the holding thread may call this, or a thread that release_waiters() has lent the
    // queue to.
    void run_own_work(Queue& queue) noexcept;

    // Returns true if the main queue has waiting work of an object that `is_own_` accepts. The
    // caller need not hold the main queue.
    bool has_own_work(MainQueue& queue) const noexcept;

    bool holds_any() const noexcept { return main_ || !queues_.empty(); }

    // Prevents a deadlock when the holder is joining a thread that is blocked in sync() on a held
    // queue. That thread is woken and lent the queue, so that it runs its code itself. `joined`
    // identifies it, as for scheduler::is_within_thread(), or is zero if there is none. The main
    // queue cannot be lent, so a sync() that needs it fails instead. `is_stuck` says that the
    // holder has been in a hook for too long; every thread's sync() that needs the main queue then
    // fails.
    void release_waiters(std::uintptr_t joined, bool is_stuck) noexcept;

private:
    struct Held {
        ExternalRef<Queue> queue;

        // True while suspend() has this queue suspended. The flag is atomic because a reload's
        // watchdog may resume the queues from another thread while a hook runs.
        std::atomic<bool> is_suspended = false;
        // When resume_rested() first found the suspended queue idle, or `never` if it has not yet.
        Clock::time_point idle_at = never;
    };

    bool is_own(const Work& work) const noexcept;
    Work* take_first(Queue& queue, const std::function<bool(const Work&)>& match) noexcept;

    tn_runtime& runtime_;
    const std::function<bool(const Object&)> is_own_;
    std::map<const Queue*, Held> queues_;
    bool needs_main_queue_ = false;
    MainQueue* main_ = nullptr; // The main queue while a Holder has it, and otherwise null.

    // If the holding thread is inside a task of the main queue, this points to the items that
    // drain() has taken from that queue but not yet run. `batch_mutex_` guards the list, because a
    // reload's watchdog searches it from another thread.
    WorkList* rest_of_batch_ = nullptr;
    Mutex batch_mutex_;

    std::atomic<bool> is_held_ = false;
};

} // namespace tenon::core
