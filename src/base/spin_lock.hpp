// A lock of one byte, for a few instructions. Unlocking it is a plain store, which halves the cost
// of a mutex.
#pragma once

#include <atomic>

#include <tenon/detail/compiler.h>

namespace tenon::core {

class SpinLock {
public:
    void lock() noexcept {
        if (TN_UNLIKELY(locked_.exchange(true, std::memory_order_acquire))) contend();
    }
    void unlock() noexcept { locked_.store(false, std::memory_order_release); }

private:
    TN_SLOW void contend() noexcept;

    std::atomic<bool> locked_ = false;
};

} // namespace tenon::core
