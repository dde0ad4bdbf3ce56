#include "dispatch/semaphore.hpp"

#include <tenon/semaphore.h>

#include "base/futex.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/pool/wait.hpp"

namespace tenon::core {

bool Semaphore::take_wakeup(Clock::time_point deadline) noexcept {
    do {
        for (std::uint32_t count = wakeups_; count > 0;)
            if (wakeups_.compare_exchange_weak(count, count - 1)) return true;
    } while (wait_while(wakeups_, 0, deadline));
    return false;
}

bool Semaphore::wait(std::int64_t timeout_ns) noexcept {
    if (timeout_ns <= 0) {
        for (std::int64_t value = value_; value > 0;)
            if (value_.compare_exchange_weak(value, value - 1)) return true;
        return false;
    }
    if (value_-- > 0 || take_wakeup(deadline_after(timeout_ns))) return true;
    for (std::int64_t value = value_; value < 0;)
        if (value_.compare_exchange_weak(value, value + 1)) return false;
    // A signal() since the timeout has counted this thread as woken, so consume its wakeup.
    return take_wakeup(never);
}

// The woken thread may free the semaphore, so use no member after incrementing `wakeups_`.
bool Semaphore::signal() noexcept {
    const void* const word = &wakeups_;
    if (value_++ >= 0) return false;
    ++wakeups_;
    futex::wake_one(word);
    return true;
}

void Semaphore::on_released() noexcept {
    if (value_ < initial_ && !allows_early_release())
        fatal("a semaphore was released while some of its units were taken");
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_semaphore_new(tn_runtime* runtime, int64_t units, tn_object** semaphore,
                           tn_error** error) noexcept {
    return guard(error, [&] {
        require(semaphore, "the semaphore");
        if (units < 0 || units > std::int64_t{1} << 62)
            fail(TN_OUT_OF_RANGE, "a semaphore starts with zero to 2^62 units, not {}", units);
        *semaphore = Dispatcher::of(runtime).make<Semaphore>(units).detach();
    });
}

tn_status tn_semaphore_wait(tn_object* semaphore, int64_t timeout_ns, bool* taken,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(taken, "the result");
        *taken = from<Semaphore>(semaphore).wait(timeout_ns);
    });
}

tn_status tn_semaphore_signal(tn_object* semaphore, bool* woke, tn_error** error) noexcept {
    return guard(error, [&] {
        const bool had_waiter = from<Semaphore>(semaphore).signal();
        if (woke) *woke = had_waiter;
    });
}
