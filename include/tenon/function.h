// Functions: closures that can be passed between binaries. A function is a tn_object, so use
// tn_object_retain and tn_object_release on it. A function keeps the plugin that holds its code
// mapped.
#pragma once

#include <tenon/export.h>

TN_BEGIN_C

// A flag for tn_function_desc. It promises that `context` does not point into any object's state,
// so the function need not keep the object that created it alive.
#define TN_FUNCTION_DETACHED 1u

typedef struct tn_function_desc {
    size_t size; // sizeof(tn_function_desc)
    tn_shape shape;
    uint32_t flags;
    // The C function to call. It takes `context` first, and then passes arguments, results and
    // errors as a method does; see tn_member in member.h. Since ABI 1.1 it may be null if `invoke`
    // is given, for a function whose signature is known only at run time.
    tn_fn call;
    tn_invoker invoke; // Speeds up dynamic calls. May be null.
    void* context;
    void (*destroy)(void* context); // Frees `context`. May be null.
} tn_function_desc;

// Creates a function, which on success owns `desc->context`. `destroy` runs on the thread that
// releases the function last. Calls may overlap, and the context is not locked.
//
// A function created by an object's code retains that object, unless it has TN_FUNCTION_DETACHED. A
// function created by a start hook retains the object only during each call.
TN_API tn_status tn_function_new(tn_module* module, const tn_function_desc* desc,
                                 tn_object** function, tn_error** error) TN_NOEXCEPT;

// Gets the shape of the function's signature. Since ABI 1.1.
TN_API tn_status tn_function_shape(tn_object* function, tn_shape* shape,
                                   tn_error** error) TN_NOEXCEPT;

// Begins a call of the function, as tn_enter does for an object. `call` and `context` are valid
// until tn_leave. Returns null and sets `error` if the function's signature does not fit `shape`,
// or if an object's code created the function and that object's state has since been destroyed.
TN_API tn_frame* tn_function_enter(tn_object* function, tn_shape shape, tn_fn* call, void** context,
                                   tn_error** error) TN_NOEXCEPT;

// Calls the function, converting the arguments as tn_object_call does. Unless `result` is null, it
// receives an owned value.
TN_API tn_status tn_function_call(tn_object* function, const tn_value* arguments, size_t count,
                                  tn_value* result, tn_error** error) TN_NOEXCEPT;

TN_END_C
