// Records which queues the calling thread is running work for. That answers is_current(), finds
// queue-local values and detects a sync() that would deadlock.
#pragma once

#include <utility>

#include "dispatch/queue.hpp"

namespace tenon::core {

// Marks the thread as running an item of a queue until the end of the scope. Scopes nest.
class QueueScope {
public:
    // `of` is the queue, and `exclusive` says that no other item of it can run meanwhile. If this
    // thread runs code for a thread that is blocked, as in sync(), `blocked_caller` is the
    // innermost scope of the blocked thread.
    QueueScope(Queue& of, bool exclusive, const QueueScope* blocked_caller = nullptr) noexcept
        : queue(of), is_exclusive(exclusive), outer(std::exchange(current, this)),
          caller(blocked_caller) {}
    QueueScope(const QueueScope&) = delete;
    QueueScope& operator=(const QueueScope&) = delete;
    ~QueueScope() { leave_scope(current, this, &QueueScope::outer); }

    // Returns the calling thread's innermost scope, or null if it is running no queue's work.
    static const QueueScope* innermost() noexcept { return current; }

    // Returns a scope of `queue` on this thread or on a thread that is blocked waiting for this
    // thread, and prefers an exclusive scope. Returns null if there is no such scope.
    static const QueueScope* find(const Queue& queue, const QueueScope* from = current) noexcept;

    // Returns true if the running code is work of `queue`. Unlike find(), this does not look beyond
    // a scope that has `hides_outer` set.
    static bool is_work_of(const Queue& queue, const QueueScope* from = current) noexcept;

    Queue& queue;
    // True if the thread is in sync(), and is running other callers' tasks that were ahead of it in
    // `queue`. Those tasks do not count as work of the queues in the outer scopes.
    bool hides_outer = false;
    const bool is_exclusive; // True if no other item of the queue can run meanwhile.
    // The items that this thread has taken from the queue but not yet run, or null.
    WorkList* rest_of_batch = nullptr;
    const QueueScope* outer;
    const QueueScope* const caller;

private:
    static inline constinit thread_local const QueueScope* current = nullptr;
};

} // namespace tenon::core
