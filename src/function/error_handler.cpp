#include "function/error_handler.hpp"

#include <cstdio>

#include <fmt/format.h>

#include "function/function.hpp"
#include "lifetime/frame_notes.hpp"

namespace tenon::core {

OwnedValue ErrorHandler::function() {
    const Lock lock(mutex_);
    return OwnedValue::copy(function_.get());
}

void ErrorHandler::set(OwnedValue function) {
    const Lock lock(mutex_);
    if (is_closed_) fail_runtime_closed();
    std::swap(function_, function);
}

void ErrorHandler::close() noexcept {
    // Releasing a function runs users' code, which must not run under the lock. `released` is
    // declared first so that it is destroyed after the unlock.
    OwnedValue released;
    const Lock lock(mutex_);
    is_closed_ = true;
    std::swap(function_, released);
}

void report_unhandled(tn_runtime* runtime, std::string_view subject,
                      const Failure& failure) noexcept {
    // An error that arises inside the handler must not call the handler again.
    static constinit thread_local bool is_reporting = false;
    const bool is_nested = std::exchange(is_reporting, true);
    bool handled = false;
    guard(nullptr, [&] {
        if (!runtime || is_nested) return;
        const OwnedValue handler = runtime->get<ErrorHandler>().function();
        if (!handler.handle()) return;
        const std::string message = fmt::format("{}: {}", subject, failure.what());
        const tn_value arguments[] = {tn_value_uint(failure.error().code),
                                      tn_value_string(message.data(), message.size())};
        call_function(*handler.handle(), arguments);
        handled = true;
    });
    is_reporting = is_nested;
    if (!handled)
        std::fprintf(stderr, "tenon: %.*s: %s\n", static_cast<int>(subject.size()), subject.data(),
                     failure.what());
}

void report_raised_slow(const tn_frame& frame) noexcept {
    const Arena& arena = Arena::of(frame.gate);
    if (tn_error* raised = take_raised(&frame))
        report_unhandled(arena.runtime, arena.name, Failure(raised));
}

} // namespace tenon::core

tn_status tn_runtime_set_error_handler(tn_runtime* runtime, tn_object* function,
                                       tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        service_of<ErrorHandler>(runtime).set(
            share_function(function, Shape::parse("void(u32,str)")));
    });
}
