// Calling any C function, from a signature that is given at run time. Nothing can check that the
// signature is the function's. Any thread may call these while it holds a reference.
#pragma once

#include <tenon/detail/shortcut.h>
#include <tenon/library.h>
#include <tenon/scalar.h>

TN_BEGIN_C

// Counted and immutable. It starts with a tn_shortcut, and keeps its library loaded.
typedef struct tn_foreign tn_foreign;

// Gives a thunk that lasts as long as the process, or null to leave the calls to libffi. The thunk
// finds each argument in `as`: an integer or a pointer in `u`, either float in `f`, and the address
// of an i128 in `data`. It returns a bool, a number or none, or an i128 in both words.
typedef tn_status (*tn_thunk_maker)(const tn_prototype* prototype, tn_invoker* thunk,
                                    tn_error** error);

typedef struct tn_foreign_desc {
    size_t size;               // sizeof(tn_foreign_desc)
    const char* signature;     // Such as "f64 pow(f64, f64)". With an address, it needs no name.
    tn_library* library;       // May be null if there is an address.
    tn_fn address;             // Null to look the name up in the library.
    tn_thunk_maker make_thunk; // Null, or tn_jit_thunk of libtenon-jit for quicker calls.
} tn_foreign_desc;

// TN_INVALID_ARGUMENT for a bad signature, and TN_NOT_FOUND if the library lacks the name. The
// caller keeps an `address` mapped.
TN_API tn_status tn_foreign_new(const tn_foreign_desc* desc, tn_foreign** foreign,
                                tn_error** error) TN_NOEXCEPT;
TN_API tn_foreign* tn_foreign_retain(tn_foreign* foreign) TN_NOEXCEPT;
TN_API void tn_foreign_release(tn_foreign* foreign) TN_NOEXCEPT; // Both ignore null.

// What an argument is converted to, for tn_value_parse. Zero past the last.
TN_API tn_shape tn_foreign_argument(const tn_foreign* foreign, size_t index) TN_NOEXCEPT;

// Converts the arguments, calls the function and gives its owned result. `result` may be null.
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
