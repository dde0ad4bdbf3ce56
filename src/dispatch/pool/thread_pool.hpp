// Schedules the process's one pool of threads: it hands submitted work to workers, and decides when
// a worker sleeps, wakes, starts or ends. The threads themselves are in dispatch/workers.cpp.
#pragma once

#include <cstddef>

#include <tenon/queue.h>

#include "base/deadline.hpp"
#include "dispatch/pool/work_list.hpp"

namespace tenon::core::thread_pool {

// Hands `work` to a worker. This cannot fail, so start the pool beforehand with workers::start(),
// which can.
void submit(Work& work, tn_priority priority) noexcept;

// Returns how many workers run at once. The pool must have been started.
std::size_t width() noexcept;

// Returns true if submitted work is waiting for a worker.
bool has_work() noexcept;

// Returns true while the process is exiting, when no further work item may start.
bool is_halted() noexcept;

// Returns true if the calling thread is one of the pool's workers.
bool is_worker() noexcept;

// True only on the manager thread, which passes timers' and other sources' events on to their
// queues. submit() sets Work::has_had_event on that thread's work, which then goes ahead of
// ordinary tasks while many workers are blocked.
extern TN_HIDDEN constinit thread_local bool is_event_thread;

// Fails in a process that was forked after Tenon had started threads, since the child lacks them.
void refuse_after_fork();

// Marks the calling thread as waiting for other work until the end of the scope. If the thread is a
// worker, the pool may use another worker in its place.
//
// `is_in_line` says that the thread is waiting for its turn on a queue, as in sync(). Such a worker
// is not replaced while other waiters keep getting their turns, because its replacement would most
// likely wait for the same queue.
class Blocked {
public:
    explicit Blocked(bool is_in_line) noexcept;
    Blocked(const Blocked&) = delete;
    Blocked& operator=(const Blocked&) = delete;
    ~Blocked();

    // If `patience` is not zero, the worker is waiting for its turn on a queue and has not been
    // replaced yet. Once no waiter of that queue has got its turn for this long, call replace(),
    // which lets the pool use another worker.
    Clock::duration patience{};
    void replace() noexcept;
};

// The remaining declarations are for the code that starts and runs the pool's threads.

// The pool's record of one worker thread.
struct Worker;

// Allocates the pool's state, if that has not been done.
void create();

// Wakes or requests a worker if work is waiting and a core is free.
void rebalance() noexcept;

// Watches for blocked workers until the pool needs a new thread, and returns the record for that
// thread. Only the supervisor thread calls this.
Worker& supervise_until_thread_needed() noexcept;

// Reports that the thread for `worker` could not be started. The pool asks again later.
void cancel_thread(Worker& worker) noexcept;

// Blocks the worker's thread until there is work for it. Returns null if the thread should end.
Work* wait_for_work(Worker& self) noexcept;

// Returns another item without blocking, or null if the worker must go back to wait_for_work().
Work* try_take_more(const Worker& self) noexcept;

// Stops starting work, and waits up to a second for running work. The calling thread must be the
// one that is exiting the process. Further calls on that thread do nothing.
void halt_for_exit() noexcept;

} // namespace tenon::core::thread_pool
