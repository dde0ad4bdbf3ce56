// Boxed values: data that Tenon cannot describe, with the code to copy and free it. A box is an
// object, and is retained and released as one. It pins the plugin that holds that code.
#pragma once

#include <tenon/export.h>
#include <tenon/object.h>

TN_BEGIN_C

typedef struct tn_boxed_desc {
    size_t size;     // sizeof(tn_boxed_desc)
    uint64_t layout; // Anything that differs when the payload's layout does.

    // A type with a value table. The box then also serves as one of each ancestor.
    const tn_type* type;

    // Or, if `type` is null, these.
    const char* name;
    void* (*copy)(const void* data); // May raise.
    void (*free)(void* data);
} tn_boxed_desc;

// Where a new box gets its payload.
typedef enum tn_boxing {
    TN_BOX_INIT = 0,   // From the type's TN_MEMBER_VALUE_INIT. `data` is not used.
    TN_BOX_COPY = 1,   // It owns a copy of `data`.
    TN_BOX_TAKE = 2,   // On success it owns `data`.
    TN_BOX_STATIC = 3, // It borrows `data`, which lasts as long as `module` does.
    TN_BOX_MAX = 0x7fffffff
} tn_boxing;

// The box is an object for the caller to release. `copy` and `free` lie in `module`, and run on
// whichever thread clones the box or releases it last. TN_WRONG_TYPE if the type has no value
// table, or none that `how` needs.
TN_API tn_status tn_boxed_new(tn_module* module, const tn_boxed_desc* desc, tn_boxing how,
                              const void* data, tn_object** box, tn_error** error) TN_NOEXCEPT;

// A new box that owns a copy of the payload, made by the code that made the original.
TN_API tn_status tn_boxed_clone(tn_object* box, tn_object** copy, tn_error** error) TN_NOEXCEPT;

// The payload, which lives as long as the box. TN_MISMATCH if it was made with another `layout`.
// Every holder gets the same one, without a lock.
TN_API tn_status tn_boxed_open(const tn_object* box, uint64_t layout, void** data,
                               tn_error** error) TN_NOEXCEPT;

TN_END_C
