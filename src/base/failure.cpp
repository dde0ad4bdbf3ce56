#include "base/failure.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>

namespace tenon::core {
namespace {

#ifdef TENON_PUBLIC_API_ONLY

// These versions are for libtenon-jit and the command, which see errors only through the public
// API. That API does not say whether an error came from a shortage of memory or descriptors.
Failure make_failure(tn_status code, const std::string& message, bool) { return {code, message}; }

Failure with_context(std::string_view context, const tn_error& cause) {
    return {tn_error_code(&cause), fmt::format("{}: {}", context, tn_error_message(&cause))};
}

#else

Failure make_failure(tn_status code, std::string message, bool is_shortage) {
    return Failure(new tn_error(code, std::move(message), is_shortage));
}

Failure with_context(std::string_view context, const tn_error& cause) {
    return Failure(new tn_error(cause.code, fmt::format("{}: {}", context, cause.message),
                                cause.is_shortage, cause.data));
}

#endif

} // namespace

void fail_with(tn_status code, fmt::string_view format, fmt::format_args args) {
    throw make_failure(code, fmt::vformat(format, args), false);
}

void fail_within(std::string_view context, const tn_error& cause) {
    throw with_context(context, cause);
}

void fail_errno(std::string_view doing) {
    const int number = errno;
    const tn_status code = number == ENOENT   ? TN_NOT_FOUND
                           : number == ENOMEM ? TN_NO_MEMORY
                                              : TN_SYSTEM;
    throw make_failure(code, fmt::format("{}: {}", doing, std::generic_category().message(number)),
                       number == EMFILE || number == ENFILE);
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
        caught = tn_error_retain(failure.handle());
    } catch (const std::bad_alloc&) {
        caught = tn_error_new(TN_NO_MEMORY, "out of memory");
    } catch (const std::system_error& refusal) {
        caught =
            tn_error_new(refusal.code() == std::errc::not_enough_memory ? TN_NO_MEMORY : TN_SYSTEM,
                         refusal.what());
    } catch (const std::exception& exception) {
        caught = tn_error_new(TN_SYSTEM, exception.what());
    } catch (...) {
        caught = tn_error_new(TN_SYSTEM, "an exception that is not a std::exception");
    }
    const tn_status code = tn_error_code(caught);
    if (error)
        *error = caught;
    else
        tn_error_release(caught);
    return code;
}

} // namespace tenon::core
