// Defines the error object behind the C API's opaque `tn_error`, and the exception that carries an
// error inside libtenon. Include base/failure.hpp for the functions that throw and catch errors.
#pragma once

#include <exception>
#include <memory>
#include <string>

#include <tenon/error.h>

#include "base/counted.hpp"

struct tn_error final : tenon::core::Counted {
    // What tn_error_new_with_data attaches.
    using Data = std::unique_ptr<void, void (*)(void*)>;

    tn_error(tn_status status, std::string text, bool ran_short = false,
             std::shared_ptr<const Data> attached = {})
        : code(status), is_shortage(ran_short || status == TN_NO_MEMORY), message(std::move(text)),
          data(std::move(attached)) {}

    const tn_status code;
    // True if memory or file descriptors ran out, so the same operation may succeed later.
    const bool is_shortage;
    const std::string message;
    const std::shared_ptr<const Data> data;
};

namespace tenon::core {

// An exception that owns one reference to a tn_error.
class Failure final : public std::exception {
public:
    explicit Failure(tn_error* adopted) noexcept : error_(SharedPtr<tn_error>::adopt(adopted)) {}

    const char* what() const noexcept override { return error_->message.c_str(); }
    tn_error& error() const noexcept { return *error_; }
    tn_error* handle() const noexcept { return error_.get(); }

private:
    SharedPtr<tn_error> error_;
};

} // namespace tenon::core
