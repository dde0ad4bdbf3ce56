// Runtimes, and creating objects. Any thread may call these.
#pragma once

#include <tenon/object.h>

TN_BEGIN_C

// Owns type names and loaded plugins. Whatever it made may outlive it.
typedef struct tn_runtime tn_runtime;

// A type of one plugin, or of the host. It lives as long as its runtime has references, and stays
// the same across unloads and reloads.
typedef struct tn_type tn_type;

// The caller closes the runtime, then releases it.
TN_API tn_status tn_runtime_new(tn_runtime** runtime, tn_error** error) TN_NOEXCEPT;

// Unloads every plugin and withdraws every name. Objects that are still held keep working.
TN_API void tn_runtime_close(tn_runtime* runtime) TN_NOEXCEPT;

TN_API tn_runtime* tn_runtime_retain(tn_runtime* runtime) TN_NOEXCEPT;
TN_API void tn_runtime_release(tn_runtime* runtime) TN_NOEXCEPT; // Both ignore null.

// The runtime of the plugin or object whose code is running on this thread, borrowed; or null.
TN_API tn_runtime* tn_runtime_current(void) TN_NOEXCEPT;

// TN_NOT_FOUND, or TN_AMBIGUOUS if two plugins use the name.
TN_API tn_status tn_runtime_find_type(tn_runtime* runtime, const char* name, const tn_type** type,
                                      tn_error** error) TN_NOEXCEPT;

TN_API const char* tn_type_name(const tn_type* type) TN_NOEXCEPT;
TN_API tn_runtime* tn_type_runtime(const tn_type* type) TN_NOEXCEPT; // Borrowed.

typedef struct tn_setting {
    const char* name;
    tn_value value;
} tn_setting;

// Builds an object with one reference, and sets its properties in order. If `view` is not null it
// is bound first, into `slots`, so a mismatch builds nothing.
TN_API tn_status tn_type_create(const tn_type* type, const tn_view* view,
                                const tn_setting* settings, size_t count, tn_object** object,
                                const tn_slot** slots, tn_error** error) TN_NOEXCEPT;

TN_END_C
