// Closing gates, and waiting at them. A gate is the flag that every call into a class's code reads.
// A reload closes it to keep callers out while it replaces that code.
//
// A caller stores its frame and then loads `closed`. The closing thread stores `closed` and then
// loads every thread's frames. Each has a barrier between its store and its load, so at least one
// sees the other: the caller turns back, or the closing thread waits for it.
#pragma once

#include <vector>

#include "base/deadline.hpp"
#include "gate/thread.hpp"

namespace tenon::core {

inline bool is_closed(const tn_gate& gate) noexcept {
    return TN_UNLIKELY(__atomic_load_n(&gate.closed, __ATOMIC_ACQUIRE) != 0);
}

inline bool is_closing_thread() noexcept { return this_thread_closing != 0; }

// Call this after pushing `frame` and finding its gate closed. It returns zero if the call may go
// on all the same. Otherwise the caller must pop the frame and pass the result, which numbers the
// closing, to wait_for_reopening().
std::uint64_t closing_to_wait_for(const tn_frame* frame) noexcept;

void wait_for_reopening(std::uint64_t closing) noexcept;

// Marks the calling thread as one that runs queued work, for the length of a scope. A reload waits
// for queued work to finish, so it lets these threads through its gates until the work is done.
class QueueWorkerScope {
public:
    QueueWorkerScope() noexcept;
    QueueWorkerScope(const QueueWorkerScope&) = delete;
    QueueWorkerScope& operator=(const QueueWorkerScope&) = delete;
    ~QueueWorkerScope();

private:
    bool was_worker_;
};

// While this exists, no other thread is inside the gates. A process has only one at a time, so two
// reloads never hold back each other's callers.
class ClosedGates {
public:
    // Closes the gates, and waits until no call is running inside them and `pending`, which counts
    // queued work, returns zero. Fails with TN_TIMED_OUT at the deadline. The time for which the
    // gates are closed is added to `pause`.
    //
    // A running call may be waiting for a thread that the gates hold back. So this closes them for
    // growing intervals, and reopens them in between.
    ClosedGates(std::vector<tn_gate*> gates, const std::function<std::size_t()>& pending,
                Clock::time_point deadline, Clock::duration& pause);
    ClosedGates(const ClosedGates&) = delete;
    ClosedGates& operator=(const ClosedGates&) = delete;
    ~ClosedGates() { reopen(); }

private:
    void close(Clock::time_point deadline);
    GateFilter filter() const noexcept;
    void reopen() noexcept;

    std::vector<tn_gate*> gates_; // Sorted by address.
    Clock::duration& pause_;
    Clock::time_point closed_at_;
};

} // namespace tenon::core
