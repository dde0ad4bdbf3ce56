// The work that waits for a thread of the pool, by priority.
#pragma once

#include <array>
#include <atomic>

#include <tenon/queue.h>

#include "base/spin_lock.hpp"
#include "dispatch/work_list.hpp"

namespace tenon::core {

// Those who submit and those who take have a lock and a list each, and meet only when the takers'
// list runs out.
class Lanes {
public:
    // Returns whether the pool is hungry.
    bool push(Work& work, tn_priority priority) noexcept;
    Work* pop() noexcept;

    // Both wrap round. They may be a moment old.
    struct Counts {
        unsigned pushed;
        unsigned popped;
    };
    Counts counts() const noexcept {
        return {pushed_.load(std::memory_order_relaxed), popped_.load(std::memory_order_relaxed)};
    }

    bool has_work() const noexcept { return waiting_.load(std::memory_order_relaxed) != 0; }

    // Returns whether there is work. So either this sees a push, or the push sees the hunger.
    bool set_hungry(bool is_hungry) noexcept;

private:
    using Lists = std::array<WorkList, 6>; // For each priority: tasks, then queues and sources.

    std::size_t choose(unsigned waiting) noexcept;
    void refill(std::size_t lane) noexcept;

    alignas(64) SpinLock inbox_lock_;
    bool is_hungry_ = false;
    std::atomic<unsigned> pushed_ = 0;
    Lists inbox_;

    // A bit for each lane that is not empty. It changes under the inbox's lock.
    alignas(64) std::atomic<unsigned> waiting_ = 0;

    alignas(64) SpinLock outbox_lock_; // Taken before the other.
    std::atomic<unsigned> popped_ = 0;
    std::array<bool, 3> favours_objects_{};
    Lists outbox_;
};

} // namespace tenon::core
