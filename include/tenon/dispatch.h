// The functions common to queues, sources, semaphores, groups and futures. Each of those is a
// tn_object, so use tn_object_retain and tn_object_release on it. Any thread that holds a reference
// may call these functions.
//
// Tenon's threads do not survive fork. If they had started before the fork, the child process
// cannot use dispatch objects, and its calls on them fail with TN_WRONG_STATE.
#pragma once

#include <tenon/runtime.h>

TN_BEGIN_C

#define TN_TYPE_QUEUE "tenon.Queue"
#define TN_TYPE_SOURCE "tenon.Source"
#define TN_TYPE_SEMAPHORE "tenon.Semaphore"
#define TN_TYPE_GROUP "tenon.Group"
#define TN_TYPE_FUTURE "tenon.Future"

// The name of a factory type for queues, for callers that can only use types, properties and
// methods by name. Create an object of it, set the properties `concurrent`, `inactive` and
// `priority`, and call its method `create(label)`.
#define TN_TYPE_QUEUE_ATTRIBUTES "tenon.QueueAttributes"

// A timeout that never expires. Timeouts and delays are nanoseconds from now, on the monotonic
// clock, and a negative time counts as zero.
#define TN_FOREVER INT64_MAX

// Identifies the kind of a dispatch object. The bits of TN_FAMILY_MASK give its family, and the low
// bits its subtype.
typedef enum tn_dispatch_type {
    TN_DISPATCH_NONE = 0,
    TN_FAMILY_CONTINUATION = 0x10000,
    TN_DISPATCH_FUTURE = 0x10001,
    TN_FAMILY_QUEUE = 0x20000,
    TN_DISPATCH_QUEUE = 0x20001,
    TN_DISPATCH_GLOBAL_QUEUE = 0x20002,
    // An internal serial queue, which Tenon uses as a lock for the data of its event thread. No
    // function returns this queue.
    TN_DISPATCH_MANAGER_QUEUE = 0x20003,
    TN_FAMILY_SOURCE = 0x30000,
    TN_DISPATCH_EVENT_SOURCE = 0x30001,
    TN_FAMILY_SEMAPHORE = 0x40000,
    TN_DISPATCH_SEMAPHORE = 0x40001,
    TN_DISPATCH_GROUP = 0x40002,
    TN_FAMILY_ATTRIBUTE = 0x50000,
    TN_DISPATCH_QUEUE_ATTRIBUTES = 0x50001,
    TN_FAMILY_MASK = 0x7fff0000
} tn_dispatch_type;

// These return the object's kind, as a code or as text such as "serial queue" or "timer". The text
// lasts as long as the process. For null, or an object that is not a dispatch object, they return
// TN_DISPATCH_NONE and "".
TN_API tn_dispatch_type tn_dispatch_type_code(const tn_object* object) TN_NOEXCEPT;
TN_API const char* tn_dispatch_kind(const tn_object* object) TN_NOEXCEPT;

// Writes a description of the object, a colon and the formatted message into `buffer`. Like
// snprintf, it returns the untruncated length. If `format` is null, writes only the description.
TN_API __attribute__((format(printf, 4, 5))) size_t tn_dispatch_debug(const tn_object* object,
                                                                      char* buffer, size_t size,
                                                                      const char* format,
                                                                      ...) TN_NOEXCEPT;

// These suspend, resume or activate a queue or a source. On suspension, running work finishes and
// the rest waits. Suspensions nest. Resuming too often ends the process, as does releasing the last
// reference to a suspended or inactive object. Activating twice is harmless. The global queues and
// the main queue ignore all three calls.
TN_API tn_status tn_dispatch_suspend(tn_object* object, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_dispatch_resume(tn_object* object, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_dispatch_activate(tn_object* object, tn_error** error) TN_NOEXCEPT;

// These attach a pointer of your own (the context) and a finaliser to a dispatch object. When the
// object has been destroyed, a context that is not null is passed to the finaliser on the object's
// target queue. The finaliser may be null; `module` is the binary that contains it, and stays
// mapped. The global queues and the main queue ignore both setters.
TN_API tn_status tn_dispatch_set_context(tn_object* object, void* context,
                                         tn_error** error) TN_NOEXCEPT;
TN_API void* tn_dispatch_context(tn_object* object) TN_NOEXCEPT;
TN_API tn_status tn_dispatch_set_finaliser(tn_object* object, tn_module* module,
                                           void (*finaliser)(void* context),
                                           tn_error** error) TN_NOEXCEPT;

// These set and get an object's target queue, which the object retains. If the object is a queue or
// a source, its work runs on the target queue. For any object, so do its asynchronous calls and
// queued signal handlers. A null queue selects the default, a global queue. Setting fails if it
// would make a cycle or a chain of more than 64 queues; the global queues and the main queue ignore
// it. The getter gives a new reference.
TN_API tn_status tn_object_set_queue(tn_object* object, tn_object* queue,
                                     tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_object_queue(tn_object* object, tn_object** queue,
                                 tn_error** error) TN_NOEXCEPT;

// The flag for tn_once_run. Initialise it to zero, and leave it to the runtime afterwards.
typedef struct tn_once {
    uint32_t reserved;
} tn_once;

// Calls `run`, unless an earlier call with the same `once` has succeeded. Concurrent callers wait
// meanwhile. If `run` raises an error, its caller gets the error and the next caller tries again. A
// nested call from within `run` fails.
TN_API tn_status tn_once_run(tn_once* once, void (*run)(void* context), void* context,
                             tn_error** error) TN_NOEXCEPT;

TN_END_C
