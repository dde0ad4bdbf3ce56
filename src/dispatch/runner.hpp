// A thread's side of running work.
#pragma once

#include <atomic>

#include <tenon/detail/compiler.h>

#include "dispatch/work_list.hpp"

namespace tenon::core {

class Group;
class Queue;

// The thread is running an item of this queue, for the length of a scope.
class Occupancy {
public:
    // `for_whom` is the innermost of a thread that waits for this one.
    Occupancy(Queue& of, bool alone, const Occupancy* for_whom = nullptr) noexcept
        : queue(of), is_exclusive(alone), outer(std::exchange(current, this)), behalf(for_whom) {}
    Occupancy(const Occupancy&) = delete;
    Occupancy& operator=(const Occupancy&) = delete;
    ~Occupancy() { current = outer; }

    static const Occupancy* innermost() noexcept { return current; }

    // One of this thread's, or of a thread that waits for it; or null.
    static const Occupancy* find(const Queue& queue, const Occupancy* from = current) noexcept;

    Queue& queue;
    const bool is_exclusive;
    const Occupancy* const outer;
    const Occupancy* const behalf;

private:
    static inline constinit thread_local const Occupancy* current = nullptr;
};

// Runs what the pool or the main queue gives it, and whatever feeds that.
class Runner {
public:
    // One that shares its thread stops for other work when its time is up.
    explicit Runner(bool is_shared) noexcept : is_shared_(is_shared) {}
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner() { flush(); }

    // Makes every runner look at its queues again before its next item. Otherwise it does not,
    // because their memory is busy with those who submit.
    static void interrupt_all() noexcept { ++interruptions.count; }

    // The innermost queue that it is draining; null for the pool.
    const Queue* queue() const noexcept;

    // False once one of its queues has been suspended or given another target.
    bool may_go_on() noexcept {
        const std::uint64_t now = interruptions.count.load(std::memory_order_acquire);
        return TN_LIKELY(now == seen_) || check_queues(now);
    }

    void perform(Work& work) noexcept;

    // Leaves in the list what it has not come to. False if it had to stop.
    bool perform_all(WorkList& batch) noexcept;

    // Leaves the group of its last tasks. While it runs more of the same group, that can wait.
    void flush() noexcept;

private:
    struct alignas(64) Interruptions {
        std::atomic<std::uint64_t> count;
    };

    bool check_queues(std::uint64_t now) noexcept;

    static constinit Interruptions interruptions;

    const bool is_shared_;
    const Occupancy* const base_ = Occupancy::innermost();
    std::uint64_t seen_ = 0;
    Group* group_ = nullptr;
    std::int64_t leaves_ = 0;
};

} // namespace tenon::core
