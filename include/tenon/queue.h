// Queues, and the tasks that run on them. Any thread that holds a reference may call these
// functions.
#pragma once

#include <tenon/dispatch.h>

TN_BEGIN_C

// Work of a higher priority gets a larger share of the thread pool, but never starves lower
// priorities.
typedef enum tn_priority {
    TN_PRIORITY_LOW = -1,
    TN_PRIORITY_NORMAL = 0,
    TN_PRIORITY_HIGH = 1,
    TN_PRIORITY_MAX = 0x7fffffff
} tn_priority;

// A flag for tn_queue_desc: the queue's tasks may overlap. Without it they run one at a time, in
// order.
#define TN_QUEUE_CONCURRENT 1u
#define TN_QUEUE_INACTIVE 2u // The queue runs nothing before tn_dispatch_activate.

typedef struct tn_queue_desc {
    size_t size;       // sizeof(tn_queue_desc)
    const char* label; // A name for the queue, which is copied. May be null.
    uint32_t flags;
    // A tn_priority. The new queue runs its work on the global queue of this priority, until
    // tn_object_set_queue gives it another target.
    int32_t priority;
} tn_queue_desc;

// Creates a queue. Pending work keeps the queue alive after its last release.
TN_API tn_status tn_queue_new(tn_runtime* runtime, const tn_queue_desc* desc, tn_object** queue,
                              tn_error** error) TN_NOEXCEPT;

// These get the runtime's own queues. A global queue is concurrent, and runs its tasks on the
// thread pool. The main queue is serial, and runs its tasks in tn_queue_drain. Each call gives a
// new reference, but retains and releases of these queues need not balance until the runtime
// closes.
TN_API tn_status tn_runtime_global_queue(tn_runtime* runtime, int32_t priority, tn_object** queue,
                                         tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_runtime_main_queue(tn_runtime* runtime, tn_object** queue,
                                       tn_error** error) TN_NOEXCEPT;

// Returns the queue's label, which lives as long as the queue, or "" if the object is not a queue.
TN_API const char* tn_queue_label(const tn_object* queue) TN_NOEXCEPT;

// Returns true if the calling code runs on `queue`, or on a queue that targets it. Always returns
// false for a global queue.
TN_API bool tn_queue_is_current(const tn_object* queue) TN_NOEXCEPT;

// A flag for a task: it waits for the queue's earlier tasks, runs alone, and delays later tasks.
// Global queues ignore this flag.
#define TN_TASK_BARRIER 1u

// A flag for a task: it promises that the task's context does not point into any object's state.
// Without this flag, a task submitted by an object's code keeps that object alive, counts as the
// object's code, and must finish before a reload can move the object to new code.
#define TN_TASK_DETACHED 2u

// The size in bytes of the storage inside a task, which is aligned to 8; see tn_task_desc::move.
#define TN_TASK_ROOM 40

// Describes a task. `run` may call tn_raise, and the error goes to the runtime's error handler.
// `module` is the binary that contains the functions, and stays mapped while the task exists. If
// submitting fails, none of the functions is called.
typedef struct tn_task_desc {
    size_t size; // sizeof(tn_task_desc)
    tn_module* module;
    uint32_t flags;
    void (*run)(void* context);
    // Frees the context. It is called after `run`, or instead of `run` if the task is dropped. May
    // be null.
    void (*destroy)(void* context);
    void* context;
    // Lets a small context live inside the task. If not null, it is called during submission to
    // move `context` into `room`, the TN_TASK_ROOM bytes inside the task. `run` and `destroy` then
    // receive `room`, which they must not free, and the caller keeps ownership of `context`.
    void (*move)(void* room, void* context);
    // If not null, a group that counts the task from submission until the task is destroyed.
    tn_object* group;
} tn_task_desc;

// Submits a task and returns at once. Copies `task`. On success the queue owns the context, and
// passes it to `destroy` at the end.
TN_API tn_status tn_queue_async(tn_object* queue, const tn_task_desc* task,
                                tn_error** error) TN_NOEXCEPT;

// Submits the task after a delay. It cannot be cancelled; use a timer source if you need that.
TN_API tn_status tn_queue_after(tn_object* queue, int64_t delay_ns, const tn_task_desc* task,
                                tn_error** error) TN_NOEXCEPT;

// Runs `run` on the queue, waits for it, and returns any error that it raised. `flags` may be
// TN_TASK_BARRIER. If the queue's target is a global queue, `run` runs on this thread. If this
// thread is already running a task that has the queue or one of its targets to itself, as any task
// of a serial queue does, the call would deadlock, so it ends the process.
TN_API tn_status tn_queue_sync(tn_object* queue, uint32_t flags, void (*run)(void* context),
                               void* context, tn_error** error) TN_NOEXCEPT;

// Calls `run` on the queue for every index below `count`, and waits. The calls run in parallel if
// the queue and its targets are concurrent, and otherwise in order. Every call runs even if some
// raise errors, and the first error is returned.
TN_API tn_status tn_queue_apply(tn_object* queue, size_t count,
                                void (*run)(void* context, size_t index), void* context,
                                tn_error** error) TN_NOEXCEPT;

// Stores `value` in the queue under `key`, which may be any address. A null value removes the key.
// `destroy` receives the value when it is replaced or removed, or when the queue is destroyed.
// `destroy` may be null, and `module` is the binary that contains it. Fails for a global queue.
TN_API tn_status tn_queue_set_local(tn_object* queue, const void* key, void* value,
                                    tn_module* module, void (*destroy)(void* value),
                                    tn_error** error) TN_NOEXCEPT;

// Returns the value under `key` in `queue`, or else in the nearest of its target queues, or else
// null. A null `queue` means the queue that runs the calling code. The value is valid until it is
// replaced or removed.
TN_API void* tn_queue_local(tn_object* queue, const void* key) TN_NOEXCEPT;

// Waits up to the timeout for work on the main queue, and runs the pending work on this thread.
// Unless `found` is null, `*found` says whether there was any work. Returns TN_WRONG_STATE if
// another thread is draining the queue, or if the caller is one of the queue's tasks.
TN_API tn_status tn_queue_drain(tn_object* queue, int64_t timeout_ns, bool* found,
                                tn_error** error) TN_NOEXCEPT;

// Gets a file descriptor that is readable while the main queue has work to drain. The queue owns
// the descriptor: only poll it, and never close it.
TN_API tn_status tn_queue_descriptor(tn_object* queue, int* descriptor,
                                     tn_error** error) TN_NOEXCEPT;

TN_END_C
