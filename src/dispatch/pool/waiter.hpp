// The work item that holds a blocked thread's place in a queue. It lives on that thread's stack.
#pragma once

#include <atomic>
#include <cstdint>

#include "dispatch/pool/work_list.hpp"

namespace tenon::core {

class Waiter : public Work {
public:
    // The waiting thread now holds the queue, and runs its own code.
    static constexpr std::uint32_t admitted = 1;
    // The thread that drains the queue has run the waiting thread's code for it.
    static constexpr std::uint32_t served = 2;

    explicit Waiter(bool as_barrier, bool helps = false) noexcept
        : Work(Kind::Waiter, as_barrier), can_help(helps) {}

    // Blocks until wake() is called. Returns `admitted` or `served`.
    std::uint32_t wait() noexcept;

    // Makes wait() return `outcome`. The waiting thread may then destroy this object at once.
    void wake(std::uint32_t outcome) noexcept;

    // A worker of the pool need not wait for another worker to run the items ahead of it. It is
    // admitted with those items in `ahead`, and runs them first.
    const bool can_help;
    WorkList ahead;

    const void* line = nullptr; // This is the queue that it waits for.

private:
    static constexpr std::uint32_t asleep = 3;

    std::atomic<std::uint32_t> outcome_ = 0;
};

} // namespace tenon::core
