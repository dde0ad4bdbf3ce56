// A synchronous caller's place in a queue. It lies on that caller's stack.
#pragma once

#include <atomic>

#include "dispatch/runner.hpp"
#include "object/values/function.hpp"

namespace tenon::core {

class Waiter : public Work {
public:
    static constexpr std::uint32_t admitted = 1; // It has the queue, and runs its code itself.
    static constexpr std::uint32_t served = 2;   // Whoever drains the queue has run it.

    Waiter(bool as_barrier, void (*run)(void*), void* context) noexcept
        : Work(Kind::Waiter, as_barrier), run_(run), context_(context) {}

    std::uint32_t wait() noexcept;

    // After either of these two it may be gone.
    void announce(std::uint32_t outcome) noexcept;
    void serve() noexcept;

    tn_error* error = nullptr; // Raised while it was served.

private:
    static constexpr std::uint32_t asleep = 3;

    std::atomic<std::uint32_t> outcome_ = 0;
    void (*const run_)(void*);
    void* const context_;
    const Home home_ = running_home();
    const Occupancy* const behalf_ = Occupancy::innermost();
};

} // namespace tenon::core
