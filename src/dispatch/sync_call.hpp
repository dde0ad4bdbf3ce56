// A sync() call that waits in a queue. It carries the caller's code, because the thread that drains
// the queue runs that code if the queue is the main queue or has a target.
#pragma once

#include "base/platform/scheduler.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/pool/waiter.hpp"
#include "dispatch/queue_scope.hpp"
#include "function/function.hpp"

namespace tenon::core {

class SyncCall final : public Waiter {
public:
    // If the caller is a worker of the pool, it offers to run the tasks that are ahead of it in the
    // queue. A worker that is carrying out a reload does not: it passes the closed gates, so the
    // tasks would reach objects that are stopped.
    SyncCall(bool as_barrier, void (*run)(void*), void* context) noexcept
        : Waiter(as_barrier, thread_pool::is_worker() && !is_closing_thread()), run_(run),
          context_(context) {}

    // Runs the caller's code on this thread and wakes the caller, which then destroys this object.
    void serve() noexcept;

    tn_error* error = nullptr; // Holds the error that the code raised during serve(), if any.

    const std::uintptr_t thread = scheduler::thread_handle();

    // Null, or the HeldQueues of a reload that holds the queue and has lent it to the sync()
    // caller. In that case the caller's code has not run, and the caller runs it itself once woken.
    void* lent_by = nullptr;

private:
    void (*const run_)(void*);
    void* const context_;
    const Home home_ = running_home(); // Identifies the object whose code called sync().
    const QueueScope* const callers_scope_ = QueueScope::innermost();
};

} // namespace tenon::core
