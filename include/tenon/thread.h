// Threads that are safe to use in a plugin. Any thread that holds a reference may call these
// functions.
//
// A thread started here keeps its plugin mapped, but does not make a reload wait. It is asked to
// stop when the plugin is unloaded. If its body is a function that may point into an object (see
// tn_function_new), the thread keeps that object alive, and must end before a reload can move the
// object to new code. If the body is tied to no object, a reload asks the thread to stop.
#pragma once

#include <tenon/error.h>

TN_BEGIN_C

typedef struct tn_thread tn_thread;

// Starts a thread that runs `body`, a function `void()`, and retains `body` until the thread ends.
// Its errors go to the runtime's error handler. `label` names the thread in reports, and may be
// null. A thread started by new code during a reload waits until the reload is over. Release the
// handle with tn_thread_release.
TN_API tn_status tn_thread_start(tn_object* body, const char* label, tn_thread** thread,
                                 tn_error** error) TN_NOEXCEPT;

// Asks the thread to stop, without waiting. The body sees the request through
// tn_thread_wait_for_stop. Ignores null.
TN_API void tn_thread_request_stop(tn_thread* thread) TN_NOEXCEPT;

// Waits until the thread's body has ended and been released. Returns at once if called by that
// thread itself. Ignores null.
TN_API void tn_thread_join(tn_thread* thread) TN_NOEXCEPT;

// Releases the handle, without stopping or joining the thread. Ignores null.
TN_API void tn_thread_release(tn_thread* thread) TN_NOEXCEPT;

// Sleeps for up to `timeout_ns`, and returns true as soon as the calling thread has been asked to
// stop. Always returns false on a thread that tn_thread_start did not create.
TN_API bool tn_thread_wait_for_stop(int64_t timeout_ns) TN_NOEXCEPT;

TN_END_C
