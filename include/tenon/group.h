// Groups, which count unfinished work. A group can be reused once its count is zero. Any thread
// that holds a reference may call these functions.
#pragma once

#include <tenon/queue.h>

TN_BEGIN_C

TN_API tn_status tn_group_new(tn_runtime* runtime, tn_object** group, tn_error** error) TN_NOEXCEPT;

// tn_group_enter adds one to the group's count of unfinished work, and tn_group_leave subtracts
// one. Leaving more often than entering ends the process. A task enters and leaves by itself if its
// tn_task_desc names the group.
TN_API tn_status tn_group_enter(tn_object* group, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_group_leave(tn_object* group, tn_error** error) TN_NOEXCEPT;

// tn_group_wait and tn_group_notify also accept a future, which acts as a group of one task.

// Waits until the count reaches zero or the time runs out. A timeout is not an error: it sets
// `finished` to false. `finished` must not be null. A wait for TN_FOREVER avoids deadlocks as
// tn_future_get does, and any other wait runs no queued work.
TN_API tn_status tn_group_wait(tn_object* group, int64_t timeout_ns, bool* finished,
                               tn_error** error) TN_NOEXCEPT;

// Submits the task to `queue` once, as soon as the group's count is zero.
TN_API tn_status tn_group_notify(tn_object* group, tn_object* queue, const tn_task_desc* task,
                                 tn_error** error) TN_NOEXCEPT;

TN_END_C
