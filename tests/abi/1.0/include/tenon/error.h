// Errors, and their codes. tenon.h says how functions report them.
#pragma once

#include <tenon/abi.h>

TN_BEGIN_C

typedef enum tn_status {
    TN_OK = 0,
    TN_FAILED = 1,           // A method, constructor or accessor reported a failure of its own.
    TN_INVALID_ARGUMENT = 2, // A null handle, a malformed descriptor, a wrong number of arguments.
    TN_NOT_FOUND = 3,        // No such file, type, method or property.
    TN_AMBIGUOUS = 4,        // The name fits more than one thing.
    TN_ALREADY_EXISTS = 5,   // The name is taken.
    TN_WRONG_TYPE = 6,       // A value is of another type than the one needed.
    TN_OUT_OF_RANGE = 7,     // A number does not fit.
    TN_MISMATCH = 8,         // Two binaries disagree about an interface or a stored property.
    TN_WRONG_STATE = 9,      // Not possible at this moment, or from this thread.
    TN_TIMED_OUT = 10,
    TN_LIMIT = 11, // One of the documented limits.
    TN_NO_MEMORY = 12,
    TN_SYSTEM = 13,             // The operating system refused.
    TN_BAD_FILE = 14,           // Not a shared library, or a damaged one.
    TN_NO_MANIFEST = 15,        // A shared library, but not a plugin.
    TN_WRONG_ABI = 16,          // Built for another major version of the ABI.
    TN_WRONG_ARCHITECTURE = 17, // Built for another processor.
    TN_LINK_FAILED = 18,        // The dynamic linker misses a library or a symbol.
    TN_MISSING_DEPENDENCY = 19, // A plugin that is needed is not there, or not in such a version.
    TN_CYCLIC_DEPENDENCY = 20,
    TN_INIT_FAILED = 21,       // A plugin's init hook raised.
    TN_STATUS_MAX = 0x7fffffff // Later versions add codes.
} tn_status;

// Immutable and counted; any thread may use it. It holds no pointer into a plugin.
typedef struct tn_error tn_error;

// The caller releases the error, or gives it to tn_raise. Copies `message`; TN_OK becomes
// TN_FAILED. Never null: without memory it returns an error that says so.
TN_API tn_error* tn_error_new(tn_status code, const char* message) TN_NOEXCEPT;
TN_API tn_error* tn_error_retain(tn_error* error) TN_NOEXCEPT;
TN_API void tn_error_release(tn_error* error) TN_NOEXCEPT; // Ignores null.

// TN_OK and "" for null.
TN_API tn_status tn_error_code(const tn_error* error) TN_NOEXCEPT;
TN_API const char* tn_error_message(const tn_error* error) TN_NOEXCEPT; // Lives as long as `error`.

TN_END_C
