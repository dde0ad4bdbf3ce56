#include "base/failure.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>

namespace tenon::core {
namespace {

// Made before anything can run out of memory, and never released.
tn_error* const out_of_memory = new tn_error(TN_NO_MEMORY, "out of memory");

} // namespace

void fail_with(tn_status code, fmt::string_view format, fmt::format_args args) {
    throw Failure(new tn_error(code, fmt::vformat(format, args)));
}

void fail_within(std::string_view context, const tn_error& cause) {
    throw Failure(
        new tn_error(cause.code, fmt::format("{}: {}", context, cause.message), cause.is_shortage));
}

void fail_errno(std::string_view doing) {
    const int number = errno;
    const tn_status code = number == ENOENT   ? TN_NOT_FOUND
                           : number == ENOMEM ? TN_NO_MEMORY
                                              : TN_SYSTEM;
    fail_within(doing, tn_error(code, std::generic_category().message(number),
                                number == EMFILE || number == ENFILE));
}

void fatal(std::string_view message) noexcept {
    std::fprintf(stderr, "tenon: %.*s\n", static_cast<int>(message.size()), message.data());
    std::abort();
}

tn_status report_current_exception(tn_error** error) noexcept {
    tn_error* caught = nullptr;
    try {
        throw;
    } catch (const Failure& failure) {
        caught = tn_error_retain(&failure.error());
    } catch (const std::bad_alloc&) {
        caught = tn_error_retain(out_of_memory);
    } catch (const std::system_error& refusal) {
        caught =
            tn_error_new(refusal.code() == std::errc::not_enough_memory ? TN_NO_MEMORY : TN_SYSTEM,
                         refusal.what());
    } catch (const std::exception& exception) {
        caught = tn_error_new(TN_SYSTEM, exception.what());
    }
    const tn_status code = caught->code;
    if (error)
        *error = caught;
    else
        caught->release();
    return code;
}

} // namespace tenon::core

tn_error* tn_error_new(tn_status code, const char* message) noexcept {
    try {
        return new tn_error(code == TN_OK ? TN_FAILED : code, message ? message : "");
    } catch (const std::bad_alloc&) {
        return tn_error_retain(tenon::core::out_of_memory);
    }
}

tn_error* tn_error_retain(tn_error* error) noexcept {
    if (error) error->retain();
    return error;
}

void tn_error_release(tn_error* error) noexcept {
    if (error) error->release();
}

tn_status tn_error_code(const tn_error* error) noexcept { return error ? error->code : TN_OK; }

const char* tn_error_message(const tn_error* error) noexcept {
    return error ? error->message.c_str() : "";
}
