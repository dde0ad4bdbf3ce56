// Groups count unfinished work, and can be used again once it has finished. Any thread may call
// these while it holds a reference.
#pragma once

#include <tenon/queue.h>

TN_BEGIN_C

TN_API tn_status tn_group_new(tn_runtime* runtime, tn_object** group, tn_error** error) TN_NOEXCEPT;

// A leave without an enter is fatal. A task can do both by itself; see tn_task_desc.
TN_API tn_status tn_group_enter(tn_object* group, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_group_leave(tn_object* group, tn_error** error) TN_NOEXCEPT;

// These two take a future as well, which is a group of one.

// Waits until the count has been zero, or the time runs out. That is no error: `finished`, which
// may not be null, says which. It drains no queue.
TN_API tn_status tn_group_wait(tn_object* group, int64_t timeout_ns, bool* finished,
                               tn_error** error) TN_NOEXCEPT;

// Submits the task once, as soon as the count is zero.
TN_API tn_status tn_group_notify(tn_object* group, tn_object* queue, const tn_task_desc* task,
                                 tn_error** error) TN_NOEXCEPT;

TN_END_C
