// Loading any shared library, whether or not it is a plugin. Tenon does not track which objects or
// functions use such a library's code. Any thread that holds a reference may call these functions.
#pragma once

#include <tenon/error.h>

TN_BEGIN_C

// A reference-counted handle to a shared library. Releasing the last reference closes the library.
typedef struct tn_library tn_library;

#define TN_LIBRARY_SUFFIX ".so"

// A flag for tn_library_load: libraries that are loaded later may bind to this library's symbols.
#define TN_LIBRARY_GLOBAL 1u

// Loads a library. If `path` has a slash, the file is checked first, so that a damaged file gives
// an error. A bare name such as "libm.so.6" is searched for as dlopen does.
TN_API tn_status tn_library_load(const char* path, uint32_t flags, tn_library** library,
                                 tn_error** error) TN_NOEXCEPT;

TN_API tn_library* tn_library_retain(tn_library* library) TN_NOEXCEPT;
TN_API void tn_library_release(tn_library* library) TN_NOEXCEPT; // Retain and release ignore null.

// Returns the path as it was given to tn_library_load, or "" if `library` is null. The text stays
// valid while you hold a reference to `library`.
TN_API const char* tn_library_path(const tn_library* library) TN_NOEXCEPT;

// Returns true if the library, or a library that it depends on, has the symbol. Returns false if
// `library` is null.
TN_API bool tn_library_has_symbol(const tn_library* library, const char* name) TN_NOEXCEPT;

typedef struct tn_symbol {
    void* address;
    tn_library* library; // A new reference, which keeps `address` valid until you release it.
} tn_symbol;

// Finds a symbol in the library or in those that it depends on, or returns TN_NOT_FOUND.
TN_API tn_status tn_library_symbol(tn_library* library, const char* name, tn_symbol* symbol,
                                   tn_error** error) TN_NOEXCEPT;

TN_END_C
