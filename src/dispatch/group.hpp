// A group counts unfinished work, so that threads and tasks can wait for all of it. The group keeps
// itself alive while the count is above zero.
#pragma once

#include <list>

#include "base/deadline.hpp"
#include "dispatch/queue.hpp"

namespace tenon::core {

class Group : public Dispatchable {
public:
    static constexpr BuiltIn built_in = BuiltIn::Group;
    static constexpr const char* noun = "group";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_GROUP; }

    Group() noexcept : Dispatchable(true, TN_PRIORITY_NORMAL) {}

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_GROUP; }
    const char* kind_name() const noexcept override { return noun; }

    void enter() noexcept {
        if (count_.fetch_add(1, std::memory_order_relaxed) == 0) retain();
    }
    void leave(std::int64_t times) noexcept;

    // Waits until the count reaches zero. Returns false if the deadline passes first.
    bool wait(Clock::time_point deadline) noexcept;

    // Submits the task that `make_task` returns to `queue`, or to the pool if `queue` is null, once
    // the group's count is zero. Call prepare_queue_or_pool() first. `make_task` is called after
    // everything else that can fail, so a task that has been made is never dropped.
    template <class MakeTask> void notify(Queue* queue, MakeTask make_task) {
        Notifications added(1);
        added.front() = {ExternalRef(queue), make_task().release()};
        add(added);
    }

private:
    struct Notification {
        ExternalRef<Queue> queue;
        Work* task = nullptr;
    };
    using Notifications = std::list<Notification>;

    void add(Notifications& added) noexcept;
    static void submit(Notifications& due) noexcept;

    std::atomic<std::int64_t> count_ = 0;   // The count reaches zero only under the lock.
    std::atomic<std::uint32_t> rounds_ = 0; // Counts how often `count_` has reached zero.
    bool has_waiters_ TENON_GUARDED_BY(lock) = false;
    Notifications notifications_ TENON_GUARDED_BY(lock);
};

} // namespace tenon::core
