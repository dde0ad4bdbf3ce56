// Queues, and the tasks that run on them. Any thread may call these while it holds a reference.
#pragma once

#include <tenon/dispatch.h>

TN_BEGIN_C

// Higher priorities get more of the pool's turns, but never all of them.
typedef enum tn_priority {
    TN_PRIORITY_LOW = -1,
    TN_PRIORITY_NORMAL = 0,
    TN_PRIORITY_HIGH = 1,
    TN_PRIORITY_MAX = 0x7fffffff
} tn_priority;

#define TN_QUEUE_CONCURRENT 1u // Its tasks may overlap. Otherwise they run singly, in order.
#define TN_QUEUE_INACTIVE 2u   // Nothing runs before tn_dispatch_activate.

typedef struct tn_queue_desc {
    size_t size;       // sizeof(tn_queue_desc)
    const char* label; // Copied. May be null.
    uint32_t flags;
    int32_t priority; // A tn_priority: that of the global queue which is its first target.
} tn_queue_desc;

// Pending work keeps a queue alive after its last release.
TN_API tn_status tn_queue_new(tn_runtime* runtime, const tn_queue_desc* desc, tn_object** queue,
                              tn_error** error) TN_NOEXCEPT;

// The global queues are concurrent, and feed the pool. The main queue is serial, and runs where it
// is drained. These give a new reference, but until the runtime closes those need not balance.
TN_API tn_status tn_runtime_global_queue(tn_runtime* runtime, int32_t priority, tn_object** queue,
                                         tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_runtime_main_queue(tn_runtime* runtime, tn_object** queue,
                                       tn_error** error) TN_NOEXCEPT;

// Lives as long as the queue. Empty if it is not a queue.
TN_API const char* tn_queue_label(const tn_object* queue) TN_NOEXCEPT;

// Whether the running code is on that queue, or on one that targets it. False for a global queue.
TN_API bool tn_queue_is_current(const tn_object* queue) TN_NOEXCEPT;

// It waits for earlier tasks, runs alone, and delays later ones. Global queues ignore this.
#define TN_TASK_BARRIER 1u

// Its context points at no object's state. Otherwise a task that an object's code submits keeps the
// object alive, runs as its code, and must finish before a reload can move it.
#define TN_TASK_DETACHED 2u

// The bytes, aligned to 8, that a task has for a context of its own.
#define TN_TASK_ROOM 40

// `run` may raise; the error goes to the runtime's error handler. The task pins `module`. If
// submitting fails, none of its functions is called.
typedef struct tn_task_desc {
    size_t size; // sizeof(tn_task_desc)
    tn_module* module;
    uint32_t flags;
    void (*run)(void* context);
    void (*destroy)(void* context); // After `run`, or without it. May be null.
    void* context;
    // Unless null, it is called while submitting, and builds the task's context in the task's room.
    // `run` and `destroy` then get that, which they must not free, and `context` stays the
    // caller's.
    void (*move)(void* room, void* context);
    tn_object* group; // Unless null, it is entered now and left when the task has gone.
} tn_task_desc;

// Returns at once. It copies `task`, and on success owns the context, which `destroy` gets.
TN_API tn_status tn_queue_async(tn_object* queue, const tn_task_desc* task,
                                tn_error** error) TN_NOEXCEPT;

// Submits it when the time has passed. To cancel, use a timer source instead.
TN_API tn_status tn_queue_after(tn_object* queue, int64_t delay_ns, const tn_task_desc* task,
                                tn_error** error) TN_NOEXCEPT;

// Returns when `run` has, with any error that it raised. `flags` may be TN_TASK_BARRIER. It runs on
// this thread if the queue's target is global. Waiting for a queue that this thread has to itself,
// or for one that targets it, is fatal.
TN_API tn_status tn_queue_sync(tn_object* queue, uint32_t flags, void (*run)(void* context),
                               void* context, tn_error** error) TN_NOEXCEPT;

// The same for every index below `count`: in parallel if the queue and its targets are concurrent,
// and otherwise in order. All of them run, whatever some raise, and the first error is returned.
TN_API tn_status tn_queue_apply(tn_object* queue, size_t count,
                                void (*run)(void* context, size_t index), void* context,
                                tn_error** error) TN_NOEXCEPT;

// Keeps a value under a key, which is any address; null removes it. `destroy`, which lies in
// `module` and may be null, gets the value when it is replaced or removed, or the queue goes.
// Refused for a global queue.
TN_API tn_status tn_queue_set_local(tn_object* queue, const void* key, void* value,
                                    tn_module* module, void (*destroy)(void* value),
                                    tn_error** error) TN_NOEXCEPT;

// The value of that queue or, failing that, of the nearest of its targets; or null. A null queue
// means the one on which the running code is. It is borrowed until it is replaced or removed.
TN_API void* tn_queue_local(tn_object* queue, const void* key) TN_NOEXCEPT;

// For the main queue. Waits up to the timeout for work, and runs what is then pending on this
// thread. One thread drains at a time: another, or a task of the queue, gets TN_WRONG_STATE.
// `found`, unless null, says whether there was any work.
TN_API tn_status tn_queue_drain(tn_object* queue, int64_t timeout_ns, bool* found,
                                tn_error** error) TN_NOEXCEPT;

// For the main queue. The descriptor is readable while there is work to drain. It is the queue's:
// only poll it, and never close it.
TN_API tn_status tn_queue_descriptor(tn_object* queue, int* descriptor,
                                     tn_error** error) TN_NOEXCEPT;

TN_END_C
