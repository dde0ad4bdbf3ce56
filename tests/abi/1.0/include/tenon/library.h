// Any shared library, plugin or not. Tenon's handles do not track its code. Any thread may call
// these while it holds a reference.
#pragma once

#include <tenon/error.h>

TN_BEGIN_C

// Counted: the library is closed with the last reference.
typedef struct tn_library tn_library;

#define TN_LIBRARY_SUFFIX ".so"

// Libraries that are loaded later may bind to its symbols.
#define TN_LIBRARY_GLOBAL 1u

// A path with a slash is checked first, so that a damaged file is an error. A bare name such as
// "libm.so.6" is searched for as dlopen does.
TN_API tn_status tn_library_load(const char* path, uint32_t flags, tn_library** library,
                                 tn_error** error) TN_NOEXCEPT;

TN_API tn_library* tn_library_retain(tn_library* library) TN_NOEXCEPT;
TN_API void tn_library_release(tn_library* library) TN_NOEXCEPT; // Both ignore null.

// As it was given. Lives as long as the reference; empty for null.
TN_API const char* tn_library_path(const tn_library* library) TN_NOEXCEPT;

// These look in the libraries that it needs too. Null has no symbols.
TN_API bool tn_library_has_symbol(const tn_library* library, const char* name) TN_NOEXCEPT;

typedef struct tn_symbol {
    void* address;
    tn_library* library; // A reference, which keeps the address valid until the caller releases it.
} tn_symbol;

// TN_NOT_FOUND if there is none.
TN_API tn_status tn_library_symbol(tn_library* library, const char* name, tn_symbol* symbol,
                                   tn_error** error) TN_NOEXCEPT;

TN_END_C
