// What queues, sources, semaphores, groups and futures share. They are objects, and are retained
// and released as such. Any thread may call these while it holds a reference.
//
// Tenon's threads do not survive fork: once they have started, a child gets TN_WRONG_STATE.
#pragma once

#include <tenon/runtime.h>

TN_BEGIN_C

#define TN_TYPE_QUEUE "tenon.Queue"
#define TN_TYPE_SOURCE "tenon.Source"
#define TN_TYPE_SEMAPHORE "tenon.Semaphore"
#define TN_TYPE_GROUP "tenon.Group"
#define TN_TYPE_FUTURE "tenon.Future"

// For callers that have only names: set its properties `concurrent`, `inactive` and `priority`, and
// call `create(label)` for a queue.
#define TN_TYPE_QUEUE_ATTRIBUTES "tenon.QueueAttributes"

// Times are nanoseconds from now, on the monotonic clock. A negative one is zero.
#define TN_FOREVER INT64_MAX

// A type code is a family, with a subtype in the low bits.
typedef enum tn_dispatch_type {
    TN_DISPATCH_NONE = 0,
    TN_FAMILY_CONTINUATION = 0x10000,
    TN_DISPATCH_FUTURE = 0x10001,
    TN_FAMILY_QUEUE = 0x20000,
    TN_DISPATCH_QUEUE = 0x20001,
    TN_DISPATCH_GLOBAL_QUEUE = 0x20002,
    TN_DISPATCH_MANAGER_QUEUE = 0x20003, // Tenon's own, which watches timers and descriptors.
    TN_FAMILY_SOURCE = 0x30000,
    TN_DISPATCH_EVENT_SOURCE = 0x30001,
    TN_FAMILY_SEMAPHORE = 0x40000,
    TN_DISPATCH_SEMAPHORE = 0x40001,
    TN_DISPATCH_GROUP = 0x40002,
    TN_FAMILY_ATTRIBUTE = 0x50000,
    TN_DISPATCH_QUEUE_ATTRIBUTES = 0x50001,
    TN_FAMILY_MASK = 0x7fff0000
} tn_dispatch_type;

// TN_DISPATCH_NONE and "" for null, and for any other object. A kind, such as "serial queue" or
// "timer", lasts as long as the process.
TN_API tn_dispatch_type tn_dispatch_type_code(const tn_object* object) TN_NOEXCEPT;
TN_API const char* tn_dispatch_kind(const tn_object* object) TN_NOEXCEPT;

// Writes the object's description, a colon and the message, as snprintf does, and returns the
// length of the whole. A null format gives the description alone.
TN_API __attribute__((format(printf, 4, 5))) size_t tn_dispatch_debug(const tn_object* object,
                                                                      char* buffer, size_t size,
                                                                      const char* format,
                                                                      ...) TN_NOEXCEPT;

// For queues and sources. What is running finishes, and the rest waits. Suspensions nest; a resume
// too many is fatal, and so is the last release of a suspended or inactive object. The global
// queues and the main queue ignore all three. Activating twice is harmless.
TN_API tn_status tn_dispatch_suspend(tn_object* object, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_dispatch_resume(tn_object* object, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_dispatch_activate(tn_object* object, tn_error** error) TN_NOEXCEPT;

// A pointer of the caller's. If it is not null when the object has gone, the finaliser is submitted
// with it to the object's queue. The finaliser lies in `module`, which it pins, and may be null.
// The global queues and the main queue ignore both setters.
TN_API tn_status tn_dispatch_set_context(tn_object* object, void* context,
                                         tn_error** error) TN_NOEXCEPT;
TN_API void* tn_dispatch_context(tn_object* object) TN_NOEXCEPT;
TN_API tn_status tn_dispatch_set_finaliser(tn_object* object, tn_module* module,
                                           void (*finaliser)(void* context),
                                           tn_error** error) TN_NOEXCEPT;

// Any object has a target queue, which it retains. A queue's or a source's work runs there, and so
// do an object's asynchronous calls and queued handlers. Null stands for the default, a global
// queue. A cycle is refused, as is a chain of more than 64 queues. Getting gives a new reference.
// The global queues and the main queue ignore a new target.
TN_API tn_status tn_object_set_queue(tn_object* object, tn_object* queue,
                                     tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_object_queue(tn_object* object, tn_object** queue,
                                 tn_error** error) TN_NOEXCEPT;

// Zero at first; the runtime's afterwards.
typedef struct tn_once {
    uint32_t reserved;
} tn_once;

// Calls `run` unless a call has succeeded; rivals wait for it. If it raises, the caller gets the
// error and the next one tries again. A call from within `run` is refused.
TN_API tn_status tn_once_run(tn_once* once, void (*run)(void* context), void* context,
                             tn_error** error) TN_NOEXCEPT;

TN_END_C
