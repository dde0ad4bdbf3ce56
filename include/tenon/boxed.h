// Boxed values: data that Tenon cannot describe, together with the code to copy and free it. A box
// is a tn_object, so use tn_object_retain and tn_object_release on it. A box keeps the plugin that
// holds its code mapped.
#pragma once

#include <tenon/export.h>
#include <tenon/object.h>

TN_BEGIN_C

typedef struct tn_boxed_desc {
    size_t size; // sizeof(tn_boxed_desc)
    // A fingerprint of the payload's memory layout. tn_boxed_open must be given the same number.
    uint64_t layout;

    // The payload's registered type, or null. It must have TN_MEMBER_VALUE_COPY and
    // TN_MEMBER_VALUE_FREE. The box is also accepted wherever a box of one of that type's ancestors
    // is wanted.
    const tn_type* type;

    // If `type` is null, these three fields name the payload's type, copy it and free it.
    const char* name;
    void* (*copy)(const void* data); // May fail by calling tn_raise.
    void (*free)(void* data);
} tn_boxed_desc;

// Tells tn_boxed_new how to get the payload from its argument `data`.
typedef enum tn_boxing {
    TN_BOX_INIT = 0,   // The type's TN_MEMBER_VALUE_INIT creates the payload; `data` is ignored.
    TN_BOX_COPY = 1,   // The box owns a copy of `data`.
    TN_BOX_TAKE = 2,   // The box takes ownership of `data`, on success only.
    TN_BOX_STATIC = 3, // The box borrows `data`, which must last as long as `module`.
    TN_BOX_MAX = 0x7fffffff
} tn_boxing;

// Creates a box, which the caller releases. `module` is the binary that contains `copy` and `free`;
// they run on whichever thread clones the box or releases it last. Returns TN_WRONG_TYPE if
// `desc->type` has no TN_MEMBER_VALUE_ functions, or lacks the function that `how` needs.
TN_API tn_status tn_boxed_new(tn_module* module, const tn_boxed_desc* desc, tn_boxing how,
                              const void* data, tn_object** box, tn_error** error) TN_NOEXCEPT;

// Creates a box that owns a copy of the payload. The code that made `box` also makes the copy.
TN_API tn_status tn_boxed_clone(tn_object* box, tn_object** copy, tn_error** error) TN_NOEXCEPT;

// Gets the payload, which lives as long as the box. All holders of the box share the payload,
// without a lock. Returns TN_MISMATCH if the box was made with a different `layout`.
TN_API tn_status tn_boxed_open(const tn_object* box, uint64_t layout, void** data,
                               tn_error** error) TN_NOEXCEPT;

TN_END_C
