// Declares what tenon::Boxed calls to compare deep layouts, which only Tenon's C++ headers can
// compute. These functions are part of the ABI since version 1.1, but users must not call them.
#pragma once

#include <tenon/boxed.h>

TN_BEGIN_C

// These do what tn_boxed_new and tn_boxed_open do, with a second fingerprint that also covers all
// that the payload points to. It is compared unless either side's is zero.
TN_API tn_status tn_boxed_new_deep(tn_module* module, const tn_boxed_desc* desc,
                                   uint64_t deep_layout, tn_boxing how, const void* data,
                                   tn_object** box, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_boxed_open_deep(const tn_object* box, uint64_t layout, uint64_t deep_layout,
                                    void** data, tn_error** error) TN_NOEXCEPT;

// Records that the calling binary makes or opens boxes called `name` with this `deep_layout`. A
// reload is then refused if it would give another binary a different one.
TN_API void tn_boxed_note_use(const char* name, uint64_t deep_layout) TN_NOEXCEPT;

TN_END_C
