// Objects: references, weak references and dynamic calls.
//
// Any thread may call these while it holds a reference. Whether an object bears two calls at once
// is up to its author. Whatever runs the object's code waits while its plugin reloads.
#pragma once

#include <tenon/detail/shortcut.h>
#include <tenon/quark.h>
#include <tenon/value.h>

TN_BEGIN_C

// A type of one plugin, or of the host. It lives as long as its runtime has references or objects,
// and stays the same across unloads and reloads.
typedef struct tn_type tn_type;

// Both ignore null, and serve functions and boxed values too. The last release runs the destructor
// and may unmap the plugin; from within a call on that object, it takes effect when the call ends.
// The destructor runs on the thread that releases.
TN_API tn_object* tn_object_retain(tn_object* object) TN_NOEXCEPT;
TN_API void tn_object_release(tn_object* object) TN_NOEXCEPT;

// Null for a function or a box.
TN_API const tn_type* tn_object_type(const tn_object* object) TN_NOEXCEPT;

// Lives as long as the object.
TN_API const char* tn_object_type_name(const tn_object* object) TN_NOEXCEPT;

// The object whose method, accessor or function is running on this thread, borrowed. Null outside
// one, and in constructors and destructors.
TN_API tn_object* tn_object_self(void) TN_NOEXCEPT;

// These run its start or its stop hooks, unless it has started or stopped already. One that has
// been stopped stays so through reloads, and can still be called. If starting fails, it is stopped.
// A stop hook that raises is not run again.
TN_API tn_status tn_object_start(tn_object* object, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_object_stop(tn_object* object, tn_error** error) TN_NOEXCEPT;

// Calls a method by name, converting the arguments as tn_runtime_convert does. An interface or an
// ancestor may qualify the name: "demo.Counter/1.add", "demo.Base.add". `result` may be null.
// TN_NOT_FOUND or TN_AMBIGUOUS for the name, TN_INVALID_ARGUMENT for the number of arguments, and
// TN_WRONG_TYPE or TN_OUT_OF_RANGE for one of them.
TN_API tn_status tn_object_call(tn_object* object, const char* method, const tn_value* arguments,
                                size_t count, tn_value* result, tn_error** error) TN_NOEXCEPT;

// The same, with a name that was looked up once.
TN_INLINE tn_status tn_object_call_quark(tn_object* object, tn_quark method,
                                         const tn_value* arguments, size_t count, tn_value* result,
                                         tn_error** error) TN_NOEXCEPT {
    tn_frame* const frame = TN_LIKELY(object) ? tn_enter(object, NULL) : NULL;
    if (TN_LIKELY(frame)) {
        const tn_shortcut* const found =
            tn_shortcut_find(&object->gate->methods, method, arguments, count);
        if (TN_LIKELY(found))
            return tn_shortcut_call(frame, found, object->state, arguments, result, error);
        tn_leave(frame);
    }
    tn_value given;
    return tn_shortcut_give(
        tn_object_call_quark_slow(object, method, arguments, count, result ? &given : NULL, error),
        &given, result);
}

// Refers to an object without keeping it alive or its plugin mapped. To be told when it goes,
// connect to its signal TN_SIGNAL_DESTROYED.
typedef struct tn_weak tn_weak;

TN_API tn_status tn_weak_new(tn_object* object, tn_weak** weak, tn_error** error) TN_NOEXCEPT;
TN_API tn_weak* tn_weak_retain(tn_weak* weak) TN_NOEXCEPT;
TN_API void tn_weak_release(tn_weak* weak) TN_NOEXCEPT; // Both ignore null.

// A new reference, or null once the last has been released.
TN_API tn_object* tn_weak_lock(tn_weak* weak) TN_NOEXCEPT;

TN_END_C
