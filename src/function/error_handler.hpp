// Reporting errors that have no caller to go to, such as those of a destructor or a queued task.
#pragma once

#include <string_view>

#include "lifetime/entry.hpp"
#include "lifetime/runtime.hpp"
#include "value/value.hpp"

namespace tenon::core {

// Holds a runtime's error handler: the host's function that receives errors which have no caller.
class ErrorHandler final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::ErrorHandler;
    using Service::Service;

    // Returns a new reference to the handler, or none if no handler is set.
    OwnedValue function();
    void set(OwnedValue function);
    void close() noexcept;

private:
    Mutex mutex_;
    OwnedValue function_ TENON_GUARDED_BY(mutex_);
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

// Passes the text "<subject>: <message of failure>" to the runtime's error handler. Prints the text
// to standard error instead if `runtime` is null or has no handler, or if the handler itself fails.
void report_unhandled(tn_runtime* runtime, std::string_view subject,
                      const Failure& failure) noexcept;

// Runs `body`, and passes any exception from it to report_unhandled(). `subject()` returns the text
// that names the failed work in the report.
template <class Subject, class Body>
void run_unattended(tn_runtime* runtime, Subject subject, Body body) noexcept {
    tn_error* error = nullptr;
    if (guard(&error, body) == TN_OK) return;
    const Failure failure(error);
    if (guard(nullptr, [&] { report_unhandled(runtime, subject(), failure); }) != TN_OK)
        report_unhandled(runtime, "work without a caller", failure);
}

TN_SLOW void report_raised_slow(const tn_frame& frame) noexcept;

// If the user's code has called tn_raise during the call `entry`, takes that error and passes it to
// the runtime's error handler.
inline void report_raised(const Entry& entry) noexcept {
    if (TN_UNLIKELY(attention_bits() & attention::notes)) report_raised_slow(entry.frame());
}

} // namespace tenon::core
