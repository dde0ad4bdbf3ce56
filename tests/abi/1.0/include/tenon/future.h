// Futures: the results of work on a queue. Any thread may call these while it holds a reference.
//
// Work that gives a future gives that future's result instead. An error that nobody has asked for
// by the time its future goes is passed to the runtime's error handler. To wait with a timeout, use
// tn_group_wait.
#pragma once

#include <tenon/group.h>

TN_BEGIN_C

// Calls a function without arguments on the queue.
TN_API tn_status tn_queue_submit(tn_object* queue, tn_object* function, tn_object** future,
                                 tn_error** error) TN_NOEXCEPT;

// Copies the arguments, and has the object's queue do as tn_object_call does. The call holds a
// reference, and runs the code that the object has by then. A wrong name or argument is the
// future's error.
TN_API tn_status tn_object_call_async(tn_object* object, const char* method,
                                      const tn_value* arguments, size_t count, tn_object** future,
                                      tn_error** error) TN_NOEXCEPT;

// Waits, and gives an owned copy of the result, or the work's error. `result` may be null. It
// drains no queue, so it never returns if the work needs this thread.
TN_API tn_status tn_future_get(tn_object* future, tn_value* result, tn_error** error) TN_NOEXCEPT;

// Calls the function on the queue, with the result if it takes an argument. After an error it is
// not called, and `next` gets that error.
TN_API tn_status tn_future_then(tn_object* future, tn_object* queue, tn_object* function,
                                tn_object** next, tn_error** error) TN_NOEXCEPT;

TN_END_C
