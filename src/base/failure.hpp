// Inside the library errors are exceptions. guard() turns them into a status at the C boundary.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <tenon/error.h>

#include "base/counted.hpp"

struct tn_error final : tenon::core::Counted {
    tn_error(tn_status status, std::string text, bool for_want_of_room = false)
        : code(status), is_shortage(for_want_of_room || status == TN_NO_MEMORY),
          message(std::move(text)) {}

    const tn_status code;
    const bool is_shortage; // Of memory or descriptors: it says nothing about what was being tried.
    const std::string message;
};

namespace tenon::core {

class Failure final : public std::exception {
public:
    explicit Failure(tn_error* adopted) noexcept : error_(SharedPtr<tn_error>::adopt(adopted)) {}

    const char* what() const noexcept override { return error_->message.c_str(); }
    tn_error& error() const noexcept { return *error_; }

private:
    SharedPtr<tn_error> error_;
};

[[noreturn]] TN_COLD void fail_with(tn_status code, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] TN_COLD void fail(tn_status code, fmt::format_string<Args...> format, Args&&... args) {
    fail_with(code, format, fmt::make_format_args(args...));
}

// Fails with `cause`, after `context` and a colon.
[[noreturn]] TN_COLD void fail_within(std::string_view context, const tn_error& cause);

// Fails with the message for errno, after what was being done.
[[noreturn]] TN_COLD void fail_errno(std::string_view doing);

[[noreturn]] TN_COLD void fatal(std::string_view message) noexcept;

// For pointers that C callers pass.
template <class T> T& require(T* pointer, const char* what) {
    if (TN_UNLIKELY(!pointer)) fail(TN_INVALID_ARGUMENT, "{} is null", what);
    return *pointer;
}

// Runs `body`, and puts `context()` and a colon before the message of any failure.
template <class Context, class Body> decltype(auto) explain(Context context, Body body) {
    try {
        return body();
    } catch (const Failure& failure) {
        fail_within(context(), failure.error());
    }
}

// Call only from a handler.
TN_COLD tn_status report_current_exception(tn_error** error) noexcept;

template <class Body> TN_INLINE tn_status guard(tn_error** error, Body body) noexcept {
    try {
        body();
        return TN_OK;
    } catch (...) {
        return report_current_exception(error);
    }
}

} // namespace tenon::core
