// The work item that holds a blocked thread's place in a queue. It lives on that thread's stack.
#pragma once

#include <atomic>
#include <cstdint>

#include "dispatch/pool/work_list.hpp"

namespace tenon::core {

class Waiter : public Work {
public:
    // wait() returns this if the waiting thread now holds the queue, and must run its own code.
    static constexpr std::uint32_t admitted = 1;
    // wait() returns this if another thread has dealt with the call. That thread has run the
    // waiting thread's code for it, or else is a reload that holds the queue, and has failed the
    // call or lent the queue to the waiting thread (see SyncCall::lent_by).
    static constexpr std::uint32_t served = 2;

    explicit Waiter(bool as_barrier, bool helps = false) noexcept
        : Work(Kind::Waiter, as_barrier), can_help(helps) {}

    // Blocks until wake() is called. Returns `admitted` or `served`.
    std::uint32_t wait() noexcept;

    // Makes wait() return `outcome`. The waiting thread may then destroy this object at once.
    void wake(std::uint32_t outcome) noexcept;

    // True if the waiting thread is a worker of the pool that may itself run the tasks that are
    // ahead of it in the queue, instead of waiting for another worker. The queue then moves those
    // tasks to `ahead` and wakes the thread, which runs them before its own code.
    const bool can_help;
    WorkList ahead;

    const void* line = nullptr; // The address of the queue that the thread is waiting for.

private:
    static constexpr std::uint32_t asleep = 3;

    std::atomic<std::uint32_t> outcome_ = 0;
};

} // namespace tenon::core
