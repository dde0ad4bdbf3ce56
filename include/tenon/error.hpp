// Error, the only exception that Tenon throws apart from std::bad_alloc.
#pragma once

// A missing file stops the compiler at once, whereas hundreds of errors would follow an #error.
#ifndef __cpp_exceptions
#include "tenon: the C++ API needs exceptions; with -fno-exceptions use the C API, tenon/tenon.h"
#endif

#include <exception>
#include <new>
#include <stdexcept> // Most plugins throw these, and it costs little after <string>.
#include <string>
#include <utility>

#include <tenon/call.h>

namespace tenon {

// An error code with a message. An exception that escapes a plugin's code reaches the caller as an
// Error with the same message. A thrown Error keeps its code, std::bad_alloc becomes TN_NO_MEMORY,
// and any other exception becomes TN_FAILED.
class __attribute__((visibility("default"))) Error : public std::exception {
public:
    Error(tn_status code, const std::string& message) noexcept
        : error_(tn_error_new(code, message.c_str())) {}
    Error(const Error& other) noexcept
        : std::exception(other), error_(tn_error_retain(other.error_)) {}
    Error& operator=(Error other) noexcept {
        std::swap(error_, other.error_);
        return *this;
    }
    ~Error() override { tn_error_release(error_); }

    tn_status code() const noexcept { return tn_error_code(error_); }
    const char* what() const noexcept TN_DETAIL_LIFETIMEBOUND override {
        return tn_error_message(error_);
    }

    // adopt() takes ownership of an error from the C API. handle() returns the pointer for the C
    // API, without passing on ownership.
    static Error adopt(tn_error* error) noexcept { return Error(error); }
    tn_error* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return error_; }

private:
    explicit Error(tn_error* adopted) noexcept : error_(adopted) {}

    tn_error* error_;
};

namespace detail {

[[noreturn]] TN_COLD TN_SLOW inline void throw_error(tn_error* error) { throw Error::adopt(error); }

// Returns the exception that is being handled as an error, which the caller releases; call this
// only inside a catch block. The function has hidden visibility, so each binary uses its own copy,
// and catches the exception with the same C++ runtime library that threw it.
TN_HIDDEN TN_COLD inline tn_error* error_for_current_exception() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return tn_error_retain(error.handle());
    } catch (const std::bad_alloc&) {
        return tn_error_new(TN_NO_MEMORY, "out of memory");
    } catch (const std::exception& exception) {
        return tn_error_new(TN_FAILED, exception.what());
    } catch (...) {
        return tn_error_new(TN_FAILED, "an exception that is not a std::exception");
    }
}

TN_HIDDEN TN_COLD inline void raise_current_exception() noexcept {
    tn_raise(error_for_current_exception());
}

} // namespace detail

// Calls a function of the C API, supplying its last argument (`error`), and throws if it fails:
//
//     tenon::checked(tn_shape_parse, "list<str>", &shape);
template <class Function, class... Args> TN_INLINE void checked(Function function, Args... args) {
    tn_error* error; // NOLINT(*-init-variables): set on failure; initialising slows every call.
    if (TN_UNLIKELY(function(args..., &error) != TN_OK)) detail::throw_error(error);
}

} // namespace tenon
