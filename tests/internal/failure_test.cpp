// Tests guard(), which libtenon and the JIT both use to turn exceptions into status codes.
#include <stdexcept>
#include <system_error>

#include <gmock/gmock.h>

#include "base/failure.hpp"

namespace tenon::core {
namespace {

// Throws `thrown` inside guard(), and returns the code and the message that guard() reports.
template <class Thrown> std::pair<tn_status, std::string> report_of(const Thrown& thrown) {
    tn_error* error = nullptr;
    const tn_status code = guard(&error, [&] { throw Thrown(thrown); });
    const Failure owner(error);
    EXPECT_EQ(tn_error_code(error), code);
    return {code, tn_error_message(error)};
}

TEST(Guard, ReportsStandardExceptions) {
    using testing::Pair;
    EXPECT_THAT(report_of(std::bad_alloc()), Pair(TN_NO_MEMORY, "out of memory"));
    EXPECT_THAT(report_of(std::length_error("too long")), Pair(TN_SYSTEM, "too long"));
    EXPECT_THAT(report_of(std::system_error(ENOMEM, std::generic_category(), "mapping")),
                Pair(TN_NO_MEMORY, testing::StartsWith("mapping")));
}

TEST(Guard, ReportsAnExceptionOfAnyOtherType) {
    EXPECT_THAT(report_of(7),
                testing::Pair(TN_SYSTEM, "an exception that is not a std::exception"));
}

} // namespace
} // namespace tenon::core
