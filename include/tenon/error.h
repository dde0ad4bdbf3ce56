// Errors and their codes. tenon.h says how functions report errors.
#pragma once

#include <tenon/abi.h>

TN_BEGIN_C

typedef enum tn_status {
    TN_OK = 0,
    TN_FAILED = 1, // A method, constructor or accessor reported a failure of its own.
    // An argument is invalid, such as a null handle or a malformed descriptor, or the number of
    // arguments is wrong.
    TN_INVALID_ARGUMENT = 2,
    TN_NOT_FOUND = 3,      // There is no such file, type, method or property.
    TN_AMBIGUOUS = 4,      // The name matches more than one thing.
    TN_ALREADY_EXISTS = 5, // The name is taken.
    TN_WRONG_TYPE = 6,     // A value or an object has the wrong type.
    TN_OUT_OF_RANGE = 7,   // A number is outside the range that is allowed.
    TN_MISMATCH = 8,       // Two binaries disagree about an interface or a stored property.
    TN_WRONG_STATE = 9,    // The call is not possible now, or not from this thread.
    TN_TIMED_OUT = 10,
    TN_LIMIT = 11, // A limit that the manual documents was exceeded.
    TN_NO_MEMORY = 12,
    TN_SYSTEM = 13,             // A call of the operating system failed.
    TN_BAD_FILE = 14,           // The file is not a shared library, or is damaged.
    TN_NO_MANIFEST = 15,        // The file is a shared library, but not a plugin.
    TN_WRONG_ABI = 16,          // The plugin was built for another major ABI version.
    TN_WRONG_ARCHITECTURE = 17, // The file was built for another processor.
    TN_LINK_FAILED = 18,        // The dynamic linker cannot find a library or a symbol.
    TN_MISSING_DEPENDENCY = 19, // A needed plugin is missing, or has the wrong version.
    TN_CYCLIC_DEPENDENCY = 20,
    TN_INIT_FAILED = 21, // A plugin's init hook raised an error.
    // The next three codes exist since ABI 1.1.
    TN_CRASHED = 22,           // The process of an isolated plugin has died.
    TN_DISCONNECTED = 23,      // The connection to another process has been lost or closed.
    TN_DENIED = 24,            // The other process does not allow this.
    TN_STATUS_MAX = 0x7fffffff // Not a code. Expect later versions to add codes.
} tn_status;

// An error code with a message. It is immutable and reference-counted, and any thread may use it.
// It holds no pointer into a plugin, so it stays valid after an unload.
typedef struct tn_error tn_error;

// Creates an error, which the caller releases or passes to tn_raise. Copies `message`, and turns
// TN_OK into TN_FAILED. Never returns null: if memory runs out, it returns an out-of-memory error.
TN_API tn_error* tn_error_new(tn_status code, const char* message) TN_NOEXCEPT;
TN_API tn_error* tn_error_retain(tn_error* error) TN_NOEXCEPT;
TN_API void tn_error_release(tn_error* error) TN_NOEXCEPT; // Ignores null.

// Returns the error's code, or TN_OK if `error` is null.
TN_API tn_status tn_error_code(const tn_error* error) TN_NOEXCEPT;
// Returns the error's message, which lives as long as `error`, or "" if `error` is null.
TN_API const char* tn_error_message(const tn_error* error) TN_NOEXCEPT;

// Does what tn_error_new does, and attaches `data`, such as another language's exception. An error
// that Tenon makes by adding context to this one has the same data. `destroy` receives `data` once
// no such error is left, or at once if memory runs out. It must be the host's code, and must
// neither block nor call Tenon. Since ABI 1.1.
TN_API tn_error* tn_error_new_with_data(tn_status code, const char* message, void* data,
                                        void (*destroy)(void* data)) TN_NOEXCEPT;

// Returns the error's data if it was attached with this `destroy`, and otherwise null. The data
// lives at least as long as `error`. Since ABI 1.1.
TN_API void* tn_error_data(const tn_error* error, void (*destroy)(void* data)) TN_NOEXCEPT;

// Lets the host interrupt long waits, for example on Ctrl-C. A thread that waits to begin a reload,
// or waits for another process, calls `check` about twenty times a second. If `check` returns an
// error, the wait fails with that error. There is one check for the process, and null removes it.
// Several threads may call `check` at once, and Tenon takes over its error. Since ABI 1.1.
TN_API void tn_interrupt_set_check(tn_error* (*check)(void)) TN_NOEXCEPT;

// Calls the host's check, unless this thread has done so in the last 40 ms, and returns the error
// that it gives. Call this in a long loop to make the loop interruptible. Since ABI 1.1.
TN_API tn_status tn_interrupt_check(tn_error** error) TN_NOEXCEPT;

TN_END_C
