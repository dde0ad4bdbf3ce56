// A sync() call that waits in a queue. It carries the caller's code, because the thread that drains
// the queue runs that code if the queue is the main queue or has a target.
#pragma once

#include "dispatch/pool/waiter.hpp"
#include "dispatch/queue_scope.hpp"
#include "function/function.hpp"

namespace tenon::core {

class SyncCall final : public Waiter {
public:
    SyncCall(bool as_barrier, void (*run)(void*), void* context) noexcept
        : Waiter(as_barrier), run_(run), context_(context) {}

    // Runs the caller's code on this thread and wakes the caller, which then destroys this object.
    void serve() noexcept;

    tn_error* error = nullptr; // Holds the error that the code raised during serve(), if any.

private:
    void (*const run_)(void*);
    void* const context_;
    const Home home_ = running_home(); // Identifies the object whose code called sync().
    const QueueScope* const callers_scope_ = QueueScope::innermost();
};

} // namespace tenon::core
