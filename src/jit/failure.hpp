// Inside this library errors are tenon::Error. guard() turns them into a status.
#pragma once

#include <fmt/core.h>

#include <tenon/error.hpp>

namespace tenon::jit {

template <class... Args>
[[noreturn]] TN_COLD void fail(tn_status code, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(code, fmt::vformat(format, fmt::make_format_args(args...)));
}

template <class T> T& non_null(T* pointer, const char* what) {
    if (!pointer) fail(TN_INVALID_ARGUMENT, "{} is null", what);
    return *pointer;
}

template <class Body> tn_status guard(tn_error** error, Body body) noexcept {
    const auto give = [error](const Error& caught) {
        if (error) *error = tn_error_retain(caught.handle());
        return caught.code();
    };
    try {
        body();
        return TN_OK;
    } catch (const Error& caught) {
        return give(caught);
    } catch (const std::bad_alloc&) {
        return give(Error::adopt(tn_error_new(TN_NO_MEMORY, "out of memory")));
    }
}

} // namespace tenon::jit
