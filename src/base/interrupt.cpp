// Keeps the host's check for interrupts, and calls it on behalf of threads that wait.
#include <atomic>

#include "base/deadline.hpp"
#include "base/failure.hpp"

using namespace tenon::core;

namespace {

constinit std::atomic<tn_error* (*)()> interrupt_check = nullptr;
constinit thread_local Clock::time_point next_interrupt_check;

} // namespace

void tn_interrupt_set_check(tn_error* (*check)()) noexcept { interrupt_check = check; }

tn_status tn_interrupt_check(tn_error** error) noexcept {
    const auto check = interrupt_check.load();
    if (!check || Clock::now() < next_interrupt_check) return TN_OK;
    next_interrupt_check = Clock::now() + std::chrono::milliseconds(40);
    return guard(error, [&] {
        if (tn_error* const interruption = check()) throw Failure(interruption);
    });
}
