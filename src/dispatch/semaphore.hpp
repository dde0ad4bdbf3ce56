// A counting semaphore, which makes a system call only if a thread has to wait.
#pragma once

#include "base/deadline.hpp"
#include "dispatch/dispatchable.hpp"

namespace tenon::core {

class Semaphore final : public Dispatchable {
public:
    static constexpr BuiltIn built_in = BuiltIn::Semaphore;
    static constexpr const char* noun = "semaphore";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_SEMAPHORE; }

    explicit Semaphore(std::int64_t value = 0) noexcept
        : Dispatchable(true, TN_PRIORITY_NORMAL), initial_(value), value_(value) {}

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_SEMAPHORE; }
    const char* kind_name() const noexcept override { return noun; }

    // Takes a unit. Returns false if no unit becomes available within the timeout.
    bool wait(std::int64_t timeout_ns) noexcept;

    // Adds a unit. Returns true if a waiting thread receives the unit.
    bool signal() noexcept;

private:
    void on_released() noexcept override;
    bool take_wakeup(Clock::time_point deadline) noexcept;

    const std::int64_t initial_;
    // Counts the free units. A negative value counts the waiters that have not been signalled.
    std::atomic<std::int64_t> value_;
    // Counts the signals that have been sent to waiters and not yet consumed.
    std::atomic<std::uint32_t> wakeups_ = 0;
};

} // namespace tenon::core
