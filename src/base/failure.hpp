// Throws and catches errors. Inside Tenon an error is an exception, and guard() turns the exception
// into a status code at the boundary of the C API.
//
// The JIT library and the `tenon` command compile this module too, with TENON_PUBLIC_API_ONLY
// defined. They cannot see inside a tn_error, and throw the public tenon::Error, as
// tenon::checked() does.
#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>
#include <tenon/error.h>

#ifdef TENON_PUBLIC_API_ONLY
#include <tenon/error.hpp>
#else
#include "base/error.hpp"
#endif

namespace tenon::core {

#ifdef TENON_PUBLIC_API_ONLY
using Failure = Error;
#endif

// Does the work of fail() out of line, so that each call of fail() stays small.
[[noreturn]] TN_COLD void fail_with(tn_status code, fmt::string_view format, fmt::format_args args);

// Throws a Failure with the given code and a formatted message.
template <class... Args>
[[noreturn]] TN_COLD void fail(tn_status code, fmt::format_string<Args...> format, Args&&... args) {
#if FMT_VERSION >= 110000 // fmt 9 has no get(), and fmt 12 deprecates the implicit conversion.
    fail_with(code, format.get(), fmt::make_format_args(args...));
#else
    fail_with(code, format, fmt::make_format_args(args...));
#endif
}

// Throws a Failure with the code of `cause` and the message "<context>: <message of cause>".
[[noreturn]] TN_COLD void fail_within(std::string_view context, const tn_error& cause);

// Throws a Failure for the current errno, with the message "<doing>: <description of errno>".
[[noreturn]] TN_COLD void fail_errno(std::string_view doing);

// Prints the message to standard error and aborts the process.
[[noreturn]] TN_COLD void fatal(std::string_view message) noexcept;

// Dereferences a pointer that a C caller passed. Throws "<what> is null" if the pointer is null.
template <class T> T& require(T* pointer, const char* what) {
    if (TN_UNLIKELY(!pointer)) fail(TN_INVALID_ARGUMENT, "{} is null", what);
    return *pointer;
}

#ifndef TENON_PUBLIC_API_ONLY
// Calls a function of the C API, supplying its last argument, and throws its error.
template <class Function, class... Args> void call_api(Function function, Args... args) {
    tn_error* error = nullptr;
    if (function(args..., &error) != TN_OK) throw Failure(error);
}
#endif

// Runs `body`. If `body` throws a Failure, puts `context()` and a colon before its message.
template <class Context, class Body> decltype(auto) explain(Context context, Body body) {
    try {
        return body();
    } catch (const Failure& failure) {
        fail_within(context(), *failure.handle());
    }
}

// Converts the exception being handled to a tn_error, stores that error in `*error` unless `error`
// is null, and returns its code. Call this only from a catch block.
TN_COLD tn_status report_current_exception(tn_error** error) noexcept;

// Runs `body` for a function of the C API. Returns TN_OK, or the code of whatever `body` throws,
// in which case the caller also gets a tn_error in `*error` unless `error` is null.
template <class Body> TN_INLINE tn_status guard(tn_error** error, Body body) noexcept {
    try {
        body();
        return TN_OK;
    } catch (...) {
        return report_current_exception(error);
    }
}

// Runs `body`, and returns the error that it throws, which the caller releases, or null.
template <class Body> tn_error* error_of(Body body) noexcept {
    tn_error* error = nullptr;
    guard(&error, body);
    return error;
}

} // namespace tenon::core
