// A counting semaphore, which makes a system call only if a thread has to wait.
#pragma once

#include "base/deadline.hpp"
#include "dispatch/dispatchable.hpp"
#include "dispatch/types.hpp"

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

    bool wait(std::int64_t timeout_ns) noexcept;
    bool signal() noexcept;

private:
    void stop() noexcept override;
    bool take_wakeup(Clock::time_point deadline) noexcept;

    const std::int64_t initial_;
    std::atomic<std::int64_t>
        value_; // Below zero, it counts the waiters that no signal has been sent for.
    std::atomic<std::uint32_t> wakeups_ = 0;
};

} // namespace tenon::core
