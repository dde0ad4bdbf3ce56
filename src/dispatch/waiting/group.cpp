#include "dispatch/waiting/group.hpp"

#include <tenon/group.h>

#include "base/platform/futex.hpp"
#include "dispatch/pool/wait.hpp"
#include "dispatch/runtime.hpp"
#include "dispatch/waiting/future.hpp"

namespace tenon::core {

void Group::leave(std::int64_t times) noexcept {
    for (std::int64_t count = count_.load(std::memory_order_relaxed); count > times;)
        if (count_.compare_exchange_weak(count, count - times, std::memory_order_release,
                                         std::memory_order_relaxed))
            return;
    Notifications due;
    bool had_waiters = false;
    {
        const Locked lock(*this);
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
        const Locked lock(*this);
        if (count_ == 0) return true;
        round = rounds_;
        has_waiters_ = true;
    }
    return deadline > Clock::now() && wait_while(rounds_, round, deadline);
}

void Group::add(Notifications& added) noexcept {
    {
        const Locked lock(*this);
        if (count_ > 0) notifications_.splice(notifications_.end(), added);
    }
    submit(added);
}

void Group::submit(Notifications& due) noexcept {
    for (Notification& each : due) push_to(each.queue.get(), *each.task.release());
    due.clear();
}

} // namespace tenon::core

using namespace tenon::core;

namespace {

Group& group_or_future(tn_object* handle) {
    Future* const future = try_from<Future>(handle);
    return future ? *future : from<Group>(handle);
}

} // namespace

tn_status tn_group_new(tn_runtime* runtime, tn_object** group, tn_error** error) noexcept {
    return guard(error, [&] {
        require(group, "the group");
        *group = DispatchingRuntime::of(runtime).make<Group>().detach();
    });
}

tn_status tn_group_enter(tn_object* group, tn_error** error) noexcept {
    return guard(error, [&] { from<Group>(group).enter(); });
}

tn_status tn_group_leave(tn_object* group, tn_error** error) noexcept {
    return guard(error, [&] { from<Group>(group).leave(1); });
}

tn_status tn_group_wait(tn_object* group, int64_t timeout_ns, bool* finished,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        require(finished, "the result");
        *finished = group_or_future(group).wait(deadline_after(timeout_ns));
    });
}

tn_status tn_group_notify(tn_object* group, tn_object* queue, const tn_task_desc* task,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        group_or_future(group).notify(&from<Queue>(queue),
                                      [&] { return Task::make(task, *queue); });
    });
}
