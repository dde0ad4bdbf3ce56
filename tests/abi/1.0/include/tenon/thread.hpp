// Threads that are safe in a plugin.
#pragma once

#include <tenon/detail/time.hpp>
#include <tenon/function.hpp>
#include <tenon/thread.h>

namespace tenon {

// Like std::jthread, it asks its thread to stop and joins it when it goes. The thread pins its
// plugin, but holds no reload off, and the plugin's last unload asks it to stop.
//
// A body that captures anything keeps the object that made it alive, and must have ended before the
// object can move to new code: join it in the stop hook.
class Thread {
public:
    Thread() = default;

    // What the body throws goes to the runtime's error handler. The label is for reports.
    explicit Thread(const Function<void()>& body, detail::Name label = nullptr) {
        checked(tn_thread_start, body.handle(), label.c_str(), &thread_);
    }
    Thread(Thread&& other) noexcept : thread_(std::exchange(other.thread_, nullptr)) {}
    Thread& operator=(Thread other) noexcept {
        std::swap(thread_, other.thread_);
        return *this;
    }
    ~Thread() {
        request_stop();
        join();
        tn_thread_release(thread_);
    }

    // The first only asks. The second only waits, and returns at once on the thread itself.
    void request_stop() const noexcept { tn_thread_request_stop(thread_); }
    void join() const noexcept { tn_thread_join(thread_); }

    // For the body. The second sleeps, and is true as soon as the first is. Both are false on any
    // other thread.
    static bool stop_requested() noexcept { return tn_thread_wait_for_stop(0); }
    static bool wait_for_stop(detail::Time timeout) noexcept {
        return tn_thread_wait_for_stop(timeout.nanoseconds);
    }

    explicit operator bool() const noexcept { return thread_ != nullptr; }

private:
    tn_thread* thread_ = nullptr;
};

} // namespace tenon
