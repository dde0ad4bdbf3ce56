// A one-byte lock for critical sections of a few instructions. Unlocking is a plain store, so the
// lock costs half as much as a mutex.
#pragma once

#include <atomic>

#include <tenon/detail/compiler.h>

#include "base/mutex.hpp"

namespace tenon::core {

class TENON_LOCKING(capability("mutex")) SpinLock {
public:
    void lock() noexcept TENON_ACQUIRE() {
        if (TN_UNLIKELY(locked_.exchange(true, std::memory_order_acquire))) contend();
    }
    void unlock() noexcept TENON_RELEASE() { locked_.store(false, std::memory_order_release); }

    // Tells Clang's thread-safety analysis that the lock is held. Use it in a lambda, where the
    // analysis cannot see that the caller holds the lock. It checks nothing at run time.
    void assume_held() const noexcept TENON_LOCKING(assert_capability()) {}

private:
    TN_SLOW void contend() noexcept;

    std::atomic<bool> locked_ = false;
};

} // namespace tenon::core
