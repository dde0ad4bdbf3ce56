// Futures, which hold the results of work on a queue. Any thread that holds a reference may call
// these functions.
//
// If the work itself returns a future, the outer future gets the inner future's result. If a future
// is destroyed with an error that nobody has retrieved, the error goes to the runtime's error
// handler. To wait with a timeout, use tn_group_wait.
#pragma once

#include <tenon/group.h>

TN_BEGIN_C

// Calls `function`, which takes no arguments, on the queue, and gives a future of its result.
TN_API tn_status tn_queue_submit(tn_object* queue, tn_object* function, tn_object** future,
                                 tn_error** error) TN_NOEXCEPT;

// Copies the arguments, and runs tn_object_call on the object's target queue. If none has been set,
// the object's asynchronous calls run one at a time, in order, on the pool. The pending call
// retains the object, and runs whatever code the object has when its turn comes. A wrong method
// name or argument is reported through the future.
TN_API tn_status tn_object_call_async(tn_object* object, const char* method,
                                      const tn_value* arguments, size_t count, tn_object** future,
                                      tn_error** error) TN_NOEXCEPT;

// Waits for the work, and gives an owned copy of its result or returns its error. `result` may be
// null. If the work needs the main queue, the thread that drains that queue runs its tasks
// meanwhile. Returns TN_WRONG_STATE if the work is behind the calling task in a serial queue.
TN_API tn_status tn_future_get(tn_object* future, tn_value* result, tn_error** error) TN_NOEXCEPT;

// Calls `function` on `queue` once the future is ready, passing the result if the function takes an
// argument. `next` is a future of that call. If `future` fails, the function is skipped and `next`
// gets the same error.
TN_API tn_status tn_future_then(tn_object* future, tn_object* queue, tn_object* function,
                                tn_object** next, tn_error** error) TN_NOEXCEPT;

TN_END_C
