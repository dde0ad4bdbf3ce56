// Lets one thread act as the running item of many queues at once. A reload does so with its
// objects' queues while it runs their hooks. The queues are suspended, so none of them needs a
// thread.
#pragma once

#include <functional>
#include <map>

#include "dispatch/main_queue.hpp"

namespace tenon::core {

class HeldQueues {
public:
    // `is_own` selects the objects whose work may go ahead of other items in a held queue.
    HeldQueues(tn_runtime& runtime, std::function<bool(const Object&)> is_own) noexcept
        : runtime_(runtime), is_own_(std::move(is_own)) {}
    HeldQueues(const HeldQueues&) = delete;
    HeldQueues& operator=(const HeldQueues&) = delete;
    ~HeldQueues() { resume(); }

    // Adds the queue and its targets. Returns true if any of them is new.
    bool add(Queue& queue);

    bool empty() const noexcept { return queues_.empty(); }
    bool needs_main_queue() const noexcept { return needs_main_queue_; }

    // Keeps the queues from starting further items. This leaves out the main queue, and the queues
    // that the calling thread is running an item of.
    void suspend();

    // Returns a suspended queue that is still running an item, or null.
    Queue* find_busy() const noexcept;

    // Lets all the queues go on.
    void resume() noexcept;

    // Lets each queue go on that has given way for long enough. A queue that was still busy at
    // `since` gives way from when its item ends, as a thread does after a slow call.
    void resume_rested(Clock::time_point since, Clock::time_point now) noexcept;

    // Runs `code` as the running item of a held queue, which may be null, and of its targets.
    static void run_as_item_of(Queue* queue, const std::function<void()>& code);

    // Makes the calling thread the holder, for the length of a scope. If it is the main queue's
    // thread, it holds that queue too.
    class Holder {
    public:
        explicit Holder(HeldQueues& held) noexcept;
        Holder(const Holder&) = delete;
        Holder& operator=(const Holder&) = delete;
        ~Holder();

        // Returns false if the main queue is needed and this thread could not take it.
        explicit operator bool() const noexcept { return held_.main_ || !held_.needs_main_queue_; }

    private:
        HeldQueues& held_;
        ExternalRef<Queue> main_;
        bool has_occupied_ = false;
    };

    // Returns the set that the calling thread holds, if that includes the queue or a target of it.
    static HeldQueues* covering(Queue& queue) noexcept;

    // Runs the selected objects' work that waits in the held queues. Only the holder may call it.
    void run_own_work() noexcept;

    // Does that for one queue. A thread that the holder has lent the queue to may call it too.
    void run_own_work(Queue& queue) noexcept;

    // Returns true if such work waits in the main queue, which need not be held.
    bool has_own_work(MainQueue& queue) const noexcept;

    bool holds_any() const noexcept { return main_ || !queues_.empty(); }

    // Ends the sync() calls on held queues that the holder is waiting for, which would otherwise
    // deadlock. `joined` tells which thread the holder is joining, and may be zero. That thread is
    // lent the queue. Only the holder may run the main queue's work, so a call on that queue fails
    // instead, and if the holder `is_stuck`, they all do.
    void release_waiters(std::uintptr_t joined, bool is_stuck) noexcept;

private:
    struct Held {
        ExternalRef<Queue> queue;

        // A reload's watchdog may resume the queues while the holder is in a hook.
        std::atomic<bool> is_suspended = false;
        Clock::time_point idle_at = never; // This is when it was first seen idle while suspended.
    };

    bool is_own(const Work& work) const noexcept;
    Work* take_first(Queue& queue, const std::function<bool(const Work&)>& match) noexcept;

    tn_runtime& runtime_;
    const std::function<bool(const Object&)> is_own_;
    std::map<const Queue*, Held> queues_;
    bool needs_main_queue_ = false;
    MainQueue* main_ = nullptr; // It is set while the holder has the main queue.

    // If the holder is in a task of the main queue, this has the items behind that task. The mutex
    // guards the list, which the watchdog also searches.
    WorkList* rest_of_batch_ = nullptr;
    Mutex batch_mutex_;

    std::atomic<bool> is_held_ = false;
};

} // namespace tenon::core
