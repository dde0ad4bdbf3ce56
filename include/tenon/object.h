// References to objects, weak references, and calls of methods by name.
//
// Any thread that holds a reference may call these functions. Tenon does not serialise calls, so an
// object's author decides whether concurrent calls are safe. A function that runs the object's code
// waits while the object's plugin is being reloaded.
#pragma once

#include <tenon/detail/shortcut.h>
#include <tenon/quark.h>
#include <tenon/value.h>

TN_BEGIN_C

// A type of one plugin or of the host. The pointer stays the same across unloads and reloads, and
// is valid as long as its runtime has references or objects.
typedef struct tn_type tn_type;

// These add and drop a reference to an object, a function or a box, and ignore null. The last
// release runs the destructor on the releasing thread, and may unmap the plugin. If it happens
// during a call on the same object, it takes effect when that call ends.
TN_API tn_object* tn_object_retain(tn_object* object) TN_NOEXCEPT;
TN_API void tn_object_release(tn_object* object) TN_NOEXCEPT;

// Returns true if the object has a reference besides the caller's, which a garbage collector needs
// to know. Another thread may change the answer at any moment. Since ABI 1.1.
TN_API bool tn_object_is_shared(const tn_object* object) TN_NOEXCEPT;

// Returns the object's type, or null for a function or a box.
TN_API const tn_type* tn_object_type(const tn_object* object) TN_NOEXCEPT;

// Returns the name of the object's type. The text lives as long as the object.
TN_API const char* tn_object_type_name(const tn_object* object) TN_NOEXCEPT;

// Returns the object whose method, accessor or function is running on this thread, without
// retaining it. Returns null outside such code, and in constructors and destructors.
TN_API tn_object* tn_object_self(void) TN_NOEXCEPT;

// These run the object's start hooks or its stop hooks, unless it is already started or stopped. A
// stopped object stays stopped through reloads, and can still be called. If starting fails, the
// object is left stopped. A stop hook that raises an error is not run again.
TN_API tn_status tn_object_start(tn_object* object, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_object_stop(tn_object* object, tn_error** error) TN_NOEXCEPT;

// Calls a method by name, converting the arguments as tn_runtime_convert does. The name may be
// qualified by an interface or an ancestor: "demo.Counter/1.add", "demo.Base.add". `result` may be
// null. Returns TN_NOT_FOUND or TN_AMBIGUOUS for a bad name, TN_INVALID_ARGUMENT for the wrong
// number of arguments, and TN_WRONG_TYPE or TN_OUT_OF_RANGE if an argument does not convert.
TN_API tn_status tn_object_call(tn_object* object, const char* method, const tn_value* arguments,
                                size_t count, tn_value* result, tn_error** error) TN_NOEXCEPT;

// Does what tn_object_call does, faster, with a method name from tn_quark_intern.
TN_INLINE tn_status tn_object_call_quark(tn_object* object, tn_quark method,
                                         const tn_value* arguments, size_t count, tn_value* result,
                                         tn_error** error) TN_NOEXCEPT {
    tn_frame* const frame = TN_LIKELY(object) ? tn_detail_enter(object, NULL) : NULL;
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

// A weak reference, which keeps neither the object alive nor its plugin mapped. To learn when the
// object is destroyed, connect to its signal TN_SIGNAL_DESTROYED.
typedef struct tn_weak tn_weak;

TN_API tn_status tn_weak_new(tn_object* object, tn_weak** weak, tn_error** error) TN_NOEXCEPT;
TN_API tn_weak* tn_weak_retain(tn_weak* weak) TN_NOEXCEPT;
TN_API void tn_weak_release(tn_weak* weak) TN_NOEXCEPT; // Retain and release ignore null.

// Returns a new reference to the object, or null if its last reference has been released.
TN_API tn_object* tn_weak_lock(tn_weak* weak) TN_NOEXCEPT;

TN_END_C
