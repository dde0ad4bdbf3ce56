// Threads that are safe in a plugin. Any thread may call these while it holds a reference.
//
// Such a thread pins its plugin, but holds no reload off. The plugin's last unload asks it to stop.
// Its body is a function like any other: if that may point at an object, the thread keeps the
// object alive, and must have ended before the object can move to new code. Otherwise a reload asks
// it to stop too.
#pragma once

#include <tenon/error.h>

TN_BEGIN_C

typedef struct tn_thread tn_thread;

// `body` is `void()`; what it raises goes to the runtime's error handler. `label` names the thread
// in reports, and may be null. One that a reload's new code starts waits until the reload is over.
// The thread retains `body` until it ends. Give the handle to tn_thread_release.
TN_API tn_status tn_thread_start(tn_object* body, const char* label, tn_thread** thread,
                                 tn_error** error) TN_NOEXCEPT;

// Only asks.
TN_API void tn_thread_request_stop(tn_thread* thread) TN_NOEXCEPT;

// Waits until the body has ended and been released. On the thread itself it returns at once.
TN_API void tn_thread_join(tn_thread* thread) TN_NOEXCEPT;

// Neither stops nor joins it. All three ignore null.
TN_API void tn_thread_release(tn_thread* thread) TN_NOEXCEPT;

// Sleeps for up to `timeout_ns`. True as soon as the calling thread has been asked to stop. Always
// false on a thread that tn_thread_start did not make.
TN_API bool tn_thread_wait_for_stop(int64_t timeout_ns) TN_NOEXCEPT;

TN_END_C
