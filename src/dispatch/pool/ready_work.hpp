// Holds the work items that wait for a thread of the pool, and chooses among them by priority.
#pragma once

#include <array>
#include <atomic>

#include <tenon/queue.h>

#include "base/platform/spin_lock.hpp"
#include "dispatch/pool/work_list.hpp"

namespace tenon::core {

// Submitters push to an inbox and workers pop from an outbox, each under its own lock. The two
// sides contend only when a list of the outbox runs empty and is refilled from the inbox.
//
// The locks order the items. The relaxed counters and bits publish no data: they only say which
// lock is worth taking. A worker that reads a stale bit loses no wake-up, because it calls
// set_needs_wakeup(), under the inbox's lock, before it sleeps.
class ReadyWork {
public:
    // Adds a work item. If `is_urgent`, the item goes ahead of ordinary tasks, whatever its
    // priority. Returns true if the caller must wake a worker, as set_needs_wakeup() last decided.
    bool push(Work& work, tn_priority priority, bool is_urgent = false) noexcept;

    // After a call with true, and until a call with false, has_work() and pop() see only the items
    // in the urgent list.
    void offer_only_urgent(bool only) noexcept {
        const unsigned lists = only ? 1U << urgent : ~0U;
        if (offered_.load(std::memory_order_relaxed) != lists) offered_ = lists;
    }

    // Moves to the urgent list every waiting queue or source that has Work::has_had_event set.
    void make_events_urgent() noexcept;

    bool is_empty() const noexcept { return nonempty_.load(std::memory_order_relaxed) == 0; }

    // Returns null if no work is waiting.
    Work* pop() noexcept;

    // The numbers of items pushed and popped so far. Both wrap around and may be slightly stale.
    struct Counts {
        unsigned pushed;
        unsigned popped;
    };
    Counts counts() const noexcept {
        return {pushed_.load(std::memory_order_relaxed), popped_.load(std::memory_order_relaxed)};
    }

    bool has_work() const noexcept { return lists_with_work() != 0; }

    // Records whether a push must wake a worker, and returns whether work is waiting already.
    // Either this call sees a concurrent push, or that push sees the flag.
    bool set_needs_wakeup(bool needs_wakeup) noexcept;

private:
    // Each priority, lowest first, has two lists: one of tasks, then one of queues and sources.
    // The list of urgent work comes last.
    static constexpr std::size_t urgent = 6;
    using Lists = std::array<WorkList, urgent + 1>;

    unsigned lists_with_work() const noexcept {
        return nonempty_.load(std::memory_order_relaxed) & offered_.load(std::memory_order_relaxed);
    }

    std::size_t choose_list(unsigned nonempty) noexcept TENON_REQUIRES(outbox_lock_);
    void refill(std::size_t index) noexcept TENON_REQUIRES(outbox_lock_);

    alignas(64) SpinLock inbox_lock_;
    bool needs_wakeup_ TENON_GUARDED_BY(inbox_lock_) = false;
    std::atomic<unsigned> pushed_ = 0; // Changes only under `inbox_lock_`.
    Lists inbox_ TENON_GUARDED_BY(inbox_lock_);

    // Bit i is set while list i of the inbox or the outbox has work. The bits change only under
    // `inbox_lock_`.
    alignas(64) std::atomic<unsigned> nonempty_ = 0;
    std::atomic<unsigned> offered_ = ~0U; // Bit i is set while workers may take from list i.

    alignas(64) SpinLock outbox_lock_; // Take this lock before `inbox_lock_`.
    std::atomic<unsigned> popped_ = 0; // Changes only under `outbox_lock_`.
    // For each priority, this says whether a queue or source goes next, rather than a task.
    std::array<bool, 3> favours_objects_ TENON_GUARDED_BY(outbox_lock_) = {};
    Lists outbox_ TENON_GUARDED_BY(outbox_lock_);
};

} // namespace tenon::core
