// The C functions for groups. Waiting and notifying also accept a future.
#include <tenon/group.h>

#include "dispatch/dispatcher.hpp"
#include "dispatch/future.hpp"
#include "dispatch/group.hpp"
#include "dispatch/post.hpp"
#include "dispatch/task.hpp"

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
        *group = Dispatcher::of(runtime).make<Group>().detach();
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
        Group& state = group_or_future(group);
        Queue& target = from<Queue>(queue);
        prepare_queue_or_pool(&target);
        state.notify(&target, [&] { return Task::make(task, *queue); });
    });
}
