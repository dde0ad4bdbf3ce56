// Calling any C function through a signature given at run time. Tenon cannot check that the
// signature matches the function. Any thread that holds a reference may call these functions.
#pragma once

#include <tenon/detail/shortcut.h>
#include <tenon/library.h>
#include <tenon/scalar.h>

TN_BEGIN_C

// A C function prepared for dynamic calls. It is immutable and reference-counted, and keeps its
// library loaded. Its first field is a tn_shortcut, which tn_foreign_call reads inline.
typedef struct tn_foreign tn_foreign;

// A function that generates a thunk: code that unpacks tn_value arguments and calls a C function of
// the given prototype. It may set `thunk` to null to leave the calls to libffi. The thunk must last
// as long as the process. It reads each argument from `tn_value::as`: integers and pointers from
// `u`, both float types from `f`, and the address of an i128 from `data`. It returns a bool, a
// number or none; an i128 fills both words of the result.
typedef tn_status (*tn_thunk_maker)(const tn_prototype* prototype, tn_invoker* thunk,
                                    tn_error** error);

typedef struct tn_foreign_desc {
    size_t size; // sizeof(tn_foreign_desc)
    // The C function's signature, such as "f64 pow(f64, f64)". The function's name is optional if
    // `address` is set.
    const char* signature;
    tn_library* library;       // May be null if `address` is set.
    tn_fn address;             // If null, the function is looked up by name in `library`.
    tn_thunk_maker make_thunk; // Null, or tn_jit_thunk from libtenon-jit for faster calls.
} tn_foreign_desc;

// Prepares a function for calls. If `desc` gives an address, the caller must keep that code mapped.
// Returns TN_INVALID_ARGUMENT for a bad signature, and TN_NOT_FOUND if the library lacks the name.
TN_API tn_status tn_foreign_new(const tn_foreign_desc* desc, tn_foreign** foreign,
                                tn_error** error) TN_NOEXCEPT;
TN_API tn_foreign* tn_foreign_retain(tn_foreign* foreign) TN_NOEXCEPT;
TN_API void tn_foreign_release(tn_foreign* foreign) TN_NOEXCEPT; // Retain and release ignore null.

// Returns the type to which argument `index` is converted, for use with tn_value_parse. Returns
// zero if there is no such argument.
TN_API tn_shape tn_foreign_argument(const tn_foreign* foreign, size_t index) TN_NOEXCEPT;

// Converts the arguments and calls the function. Unless `result` is null, it receives an owned
// value.
TN_INLINE tn_status tn_foreign_call(const tn_foreign* foreign, const tn_value* arguments,
                                    size_t count, tn_value* result, tn_error** error) TN_NOEXCEPT {
    const tn_shortcut* const shortcut = (const tn_shortcut*)(const void*)foreign;
    if (TN_LIKELY(shortcut && tn_shortcut_takes(shortcut, arguments, count))) {
        const tn_value returned = shortcut->invoke(shortcut->call, NULL, arguments);
        if (result) result->tag = returned.tag;
        if (result) result->as.u = returned.as.u;
        return TN_OK;
    }
    tn_value given;
    return tn_shortcut_give(
        tn_foreign_call_slow(foreign, arguments, count, result ? &given : NULL, error), &given,
        result);
}

TN_END_C
