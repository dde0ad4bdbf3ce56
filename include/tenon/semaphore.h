// Counting semaphores. Any thread may call these while it holds a reference.
#pragma once

#include <tenon/dispatch.h>

TN_BEGIN_C

// `units` is from zero to 2^62. The last release is fatal if the semaphore then has fewer.
TN_API tn_status tn_semaphore_new(tn_runtime* runtime, int64_t units, tn_object** semaphore,
                                  tn_error** error) TN_NOEXCEPT;

// Takes a unit, unless the time runs out first. That is no error: `taken`, which may not be null,
// says which.
TN_API tn_status tn_semaphore_wait(tn_object* semaphore, int64_t timeout_ns, bool* taken,
                                   tn_error** error) TN_NOEXCEPT;

// Returns a unit. `woke`, unless null, says whether it went to a thread that was waiting.
TN_API tn_status tn_semaphore_signal(tn_object* semaphore, bool* woke,
                                     tn_error** error) TN_NOEXCEPT;

TN_END_C
