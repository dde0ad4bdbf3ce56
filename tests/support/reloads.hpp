// Lets a test act at the moment when a reload is waiting.
#pragma once

#include <cstdint>
#include <thread>

#include <tenon/call.h>

namespace test {

// Make one inside a call. It tells when a reload has begun to wait for that call, which the reload
// marks by asking for the thread's attention.
class AwaitedCall {
public:
    bool is_awaited() const { return __atomic_load_n(attention_, __ATOMIC_ACQUIRE) != before_; }
    void wait_until_awaited() const {
        while (!is_awaited()) std::this_thread::yield();
    }

private:
    const std::uint32_t* attention_ = &tn_this_thread.attention;
    std::uint32_t before_ = *attention_;
};

} // namespace test
