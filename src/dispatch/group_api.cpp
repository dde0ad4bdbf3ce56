// The C functions for groups. Waiting and notifying also accept a future.
#include <tenon/group.h>

#include "dispatch/dispatcher.hpp"
#include "dispatch/future.hpp"
#include "dispatch/group.hpp"
#include "dispatch/held_queues.hpp"
#include "dispatch/main_queue.hpp"
#include "dispatch/post.hpp"
#include "dispatch/queue_scope.hpp"
#include "dispatch/task.hpp"

using namespace tenon::core;

namespace {

Group& group_or_future(tn_object* handle) {
    Future* const future = try_from<Future>(handle);
    return future ? *future : from<Group>(handle);
}

// Does for a group what Future::wait_without_deadlock() does. A group does not know its queues, so
// this looks for its tasks in the queues that need the calling thread. Returns false if there can
// be no such queue.
bool serve_own_queues(Group& group) {
    const auto is_member = [&](const Work& work) {
        return work.kind == Work::Kind::Task && static_cast<const Task&>(work).group() == &group;
    };
    for (const QueueScope* each = QueueScope::innermost(); each; each = each->outer)
        if (each->is_exclusive && !HeldQueues::covering(each->queue) &&
            ((each->rest_of_batch && each->rest_of_batch->find(is_member)) ||
             each->queue.has_any(is_member)))
            fail(TN_WRONG_STATE,
                 "a task of {} cannot wait for a later task of that queue; use notify() instead",
                 each->queue.name());
    const ExternalRef<Queue> main =
        Dispatcher::of(Class::of(group.header()).runtime).existing_main_queue();
    if (main.get() && !QueueScope::innermost() && !HeldQueues::covering(*main) &&
        main->has_any(is_member))
        static_cast<MainQueue&>(*main).run_until_finished(group);
    return QueueScope::innermost() ||
           Class::of(group.header()).runtime->get<MainThread>().is_this_thread();
}

// Other threads may add tasks to the group meanwhile.
void wait_without_deadlock(Group& group) {
    for (auto interval = std::chrono::milliseconds(10);;
         interval = std::min(2 * interval, std::chrono::milliseconds(500)))
        if (group.wait(serve_own_queues(group) ? Clock::now() + interval : never)) return;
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
        if (timeout_ns != TN_FOREVER) {
            *finished = group_or_future(group).wait(deadline_after(timeout_ns));
            return;
        }
        Future* const future = try_from<Future>(group);
        future ? future->wait_without_deadlock() : wait_without_deadlock(from<Group>(group));
        *finished = true;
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
