// Boxed values: data that Tenon cannot describe, with the code to copy and free it. A box is an
// object, and is retained and released as one. It pins the plugin that holds that code.
#pragma once

#include <tenon/export.h>

TN_BEGIN_C

typedef struct tn_boxed_desc {
    size_t size; // sizeof(tn_boxed_desc)
    const char* name;
    uint64_t layout;                 // Anything that differs when the payload's layout does.
    void* (*copy)(const void* data); // May raise.
    void (*free)(void* data);
} tn_boxed_desc;

// On success the box owns `data`.
TN_API tn_status tn_boxed_new(tn_module* module, const tn_boxed_desc* desc, void* data,
                              tn_object** box, tn_error** error) TN_NOEXCEPT;

// A new box with a copy of the payload, made by the code that made the original.
TN_API tn_status tn_boxed_copy(tn_object* box, tn_object** copy, tn_error** error) TN_NOEXCEPT;

// The payload, which lives as long as the box. TN_MISMATCH if it was made with another `layout`.
TN_API tn_status tn_boxed_open(const tn_object* box, uint64_t layout, void** data,
                               tn_error** error) TN_NOEXCEPT;

TN_END_C
