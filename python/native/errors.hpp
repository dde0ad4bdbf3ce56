// Turns Tenon's errors into Python exceptions, and carries Python exceptions through C++.
#pragma once

#include <memory>
#include <new>

#include <tenon/tenon.h>

#include "cpython.hpp"

namespace tenon::python {

// An error that this module has found itself. It reaches Python as a tenon.Error.
struct Failure {
    tn_status code;
    std::string message;
    int levels = 0; // Says how deep within a value the fault lies.
};

// Sets the exception that is being handled as Python's. Call this only in a catch block.
void set_current_exception() noexcept;

// Runs the body of a function that CPython calls, and returns its result, or null if it throws.
template <class Body> PyObject* for_python(Body body) noexcept {
    try {
        return body().detach();
    } catch (const PythonError&) { // NOLINT(*-empty-catch): the exception is set already.
    } catch (const Failure&) {
        set_current_exception();
    } catch (const std::exception&) {
        set_current_exception();
    }
    return nullptr;
}

// Takes Python's current exception, and returns an error that carries it.
tn_error* error_from_exception(const WithGil& call) noexcept;

// Runs the body of a function that Tenon calls, and raises what it throws as that call's error.
template <class Body> void for_tenon(const WithGil& call, Body body) noexcept {
    PyObject* const outcome = for_python([&] { return body(), none(); });
    outcome ? Py_DecRef(outcome) : tn_raise(error_from_exception(call));
}

// Returns a tuple for an error that has been reported as this text. It has the exception behind the
// error or None, and whether a call from Python is about to raise that exception anyway.
Ref exception_reported_as(std::string_view message);

// This is true while errors that carried exceptions have gone, and finish_call() has yet to free
// those.
extern std::atomic<bool> has_exceptions_to_clear;

// Takes over what a call of Tenon has left, either of which may be null, and throws its exception.
void finish_call(tn_error* error, Raised* raised);

// Calls a function of the C API without the GIL, supplying its last argument, and throws its error.
template <class Call> TN_INLINE void call_tenon(Call call) {
    tn_error* error = nullptr;
    Raised* raised = nullptr;
    {
        const WithoutGil unlocked;
        raised_in_call = &raised;
        call(&error);
        raised_in_call = nullptr;
    }
    if (error || raised || has_exceptions_to_clear.load(std::memory_order_relaxed)) [[unlikely]]
        finish_call(error, raised);
}

// Calls a function of the C API that neither waits nor runs users' code, and throws a Failure.
template <class Function, class... Arguments>
void checked(Function function, Arguments... arguments) {
    tn_error* error = nullptr;
    if (function(arguments..., &error) == TN_OK) return;
    const std::unique_ptr<tn_error, void (*)(tn_error*)> owned(error, tn_error_release);
    throw Failure{tn_error_code(error), tn_error_message(error)};
}

// Runs `body`, and puts `context()` before the message of a Failure that it throws.
template <class Context, class Body> auto explain(Context context, Body body) {
    try {
        return body();
    } catch (Failure& failure) {
        failure.message.insert(0, context() + ": ");
        ++failure.levels;
        throw;
    }
}

// An error names only this many of the outer levels of a deep value.
constexpr std::size_t deepest_named = 8;

// Runs `body`, and turns an exception with which Python refuses a value into a Failure.
[[noreturn]] void rethrow_as_failure();
template <class Body> auto refusing(Body body) {
    try {
        return body();
    } catch (const PythonError&) {
        rethrow_as_failure();
    }
}

// Has Tenon's long waits on the thread `main_thread` run Python's signal handlers.
void allow_interrupts(unsigned long main_thread) noexcept;

} // namespace tenon::python
