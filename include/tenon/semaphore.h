// Counting semaphores. Any thread that holds a reference may call these functions.
#pragma once

#include <tenon/dispatch.h>

TN_BEGIN_C

// Creates a semaphore with `units` units, from zero to 2^62. Releasing the last reference while the
// semaphore has fewer units than it started with ends the process.
TN_API tn_status tn_semaphore_new(tn_runtime* runtime, int64_t units, tn_object** semaphore,
                                  tn_error** error) TN_NOEXCEPT;

// Waits up to the timeout to take a unit. A timeout is not an error: it sets `taken` to false.
// `taken` must not be null.
TN_API tn_status tn_semaphore_wait(tn_object* semaphore, int64_t timeout_ns, bool* taken,
                                   tn_error** error) TN_NOEXCEPT;

// Gives back a unit. Unless `woke` is null, `*woke` says whether a waiting thread received the
// unit.
TN_API tn_status tn_semaphore_signal(tn_object* semaphore, bool* woke,
                                     tn_error** error) TN_NOEXCEPT;

TN_END_C
