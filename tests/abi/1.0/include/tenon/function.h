// Functions: closures that can cross between binaries. A function is an object, and is retained and
// released as one. It pins the plugin whose code it runs.
#pragma once

#include <tenon/export.h>

TN_BEGIN_C

// The context points at no object's state, so the function need not keep one alive.
#define TN_FUNCTION_DETACHED 1u

typedef struct tn_function_desc {
    size_t size; // sizeof(tn_function_desc)
    tn_shape shape;
    uint32_t flags;
    tn_fn call;        // As in tn_member, with the context in place of the state.
    tn_invoker invoke; // May be null.
    void* context;
    void (*destroy)(void* context); // May be null.
} tn_function_desc;

// On success the function owns the context. One made in an object's code holds a reference to that
// object, unless it is detached. One made in a start hook holds it only during each call. `destroy`
// gets the context on the thread of the last release. Calls may overlap, and nothing locks the
// context.
TN_API tn_status tn_function_new(tn_module* module, const tn_function_desc* desc,
                                 tn_object** function, tn_error** error) TN_NOEXCEPT;

// Like tn_enter, and gives the code and the context, both borrowed until tn_leave. Returns null,
// with an error, if `shape` is not the function's, or if the state that it was made for is gone.
TN_API tn_frame* tn_function_enter(tn_object* function, tn_shape shape, tn_fn* call, void** context,
                                   tn_error** error) TN_NOEXCEPT;

// Calls it with dynamic arguments, as tn_object_call does a method. `result` may be null.
TN_API tn_status tn_function_call(tn_object* function, const tn_value* arguments, size_t count,
                                  tn_value* result, tn_error** error) TN_NOEXCEPT;

TN_END_C
