#include "dispatch/group.hpp"

#include "base/futex.hpp"
#include "dispatch/pool/wait.hpp"

namespace tenon::core {

// Each decrement releases, and the last one also acquires. So whoever sees the count at zero, or
// the next round, sees all the work that has left the group.
void Group::leave(std::int64_t times) noexcept {
    for (std::int64_t count = count_.load(std::memory_order_relaxed); count > times;)
        if (count_.compare_exchange_weak(count, count - times, std::memory_order_release,
                                         std::memory_order_relaxed))
            return;
    Notifications due;
    bool had_waiters = false;
    {
        const ObjectLock locked(lock);
        const std::int64_t left = count_ -= times;
        if (left < 0) fatal("a group was left more often than it was entered");
        if (left > 0) return;
        ++rounds_;
        had_waiters = std::exchange(has_waiters_, false);
        due.swap(notifications_);
    }
    submit(due);
    if (had_waiters) futex::wake_all(&rounds_);
    release();
}

bool Group::wait(Clock::time_point deadline) noexcept {
    std::uint32_t round = 0;
    {
        const ObjectLock locked(lock);
        if (count_ == 0) return true;
        round = rounds_;
        has_waiters_ = true;
    }
    return deadline > Clock::now() && wait_while(rounds_, round, deadline);
}

void Group::add(Notifications& added) noexcept {
    {
        const ObjectLock locked(lock);
        if (count_ > 0) notifications_.splice(notifications_.end(), added);
    }
    submit(added);
}

void Group::submit(Notifications& due) noexcept {
    for (Notification& each : due) push_to(each.queue.get(), *each.task);
    due.clear();
}

} // namespace tenon::core
