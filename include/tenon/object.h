// Objects: references, binding, dynamic calls and properties.
//
// Any thread may call these while it holds a reference. Whether an object bears two calls at once
// is up to its author. Whatever runs the object's code waits while its plugin reloads.
#pragma once

#include <tenon/value.h>

TN_BEGIN_C

// Both ignore null, and serve functions and boxed values too. The last release runs the destructor
// and may unmap the plugin; from within a call on that object, it takes effect when the call ends.
TN_API tn_object* tn_object_retain(tn_object* object) TN_NOEXCEPT;
TN_API void tn_object_release(tn_object* object) TN_NOEXCEPT;

// Lives as long as the object.
TN_API const char* tn_object_type_name(const tn_object* object) TN_NOEXCEPT;

// The object whose method, accessor or function is running on this thread, borrowed. Null outside
// one, and in constructors and destructors.
TN_API tn_object* tn_object_self(void) TN_NOEXCEPT;

#define TN_METHOD_OPTIONAL 1u

typedef struct tn_view_method {
    const char* name;
    const char* signature;
    uint32_t flags;
} tn_view_method;

typedef struct tn_view_desc {
    size_t size; // sizeof(tn_view_desc)
    const char* interface_name;
    const tn_view_method* methods;
    size_t method_count;
    size_t method_size; // sizeof(tn_view_method)
} tn_view_desc;

// An interface as one caller knows it. Equal descriptions give the same view, which lasts as long
// as the process and keeps no pointer into `desc`.
typedef struct tn_view tn_view;

TN_API tn_status tn_view_get(const tn_view_desc* desc, const tn_view** view,
                             tn_error** error) TN_NOEXCEPT;

// Matches the view's methods to the object's by name and signature. `slots` lists them in the
// view's order and lives as long as the object. TN_WRONG_TYPE if the object lacks the interface;
// TN_MISMATCH if the two disagree about a method.
TN_API tn_status tn_object_bind(tn_object* object, const tn_view* view, const tn_slot** slots,
                                tn_error** error) TN_NOEXCEPT;

// Calls a method by name, converting the arguments as tn_value_convert does. Where two interfaces
// give one name different signatures, qualify it: "demo.Counter/1.add". `result` may be null.
TN_API tn_status tn_object_call(tn_object* object, const char* method, const tn_value* arguments,
                                size_t count, tn_value* result, tn_error** error) TN_NOEXCEPT;

TN_API tn_status tn_object_get(tn_object* object, const char* property, tn_value* value,
                               tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_object_set(tn_object* object, const char* property, tn_value value,
                               tn_error** error) TN_NOEXCEPT;

TN_END_C
