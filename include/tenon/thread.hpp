// Thread, a thread that is safe to use in a plugin.
#pragma once

#include <tenon/detail/time.hpp>
#include <tenon/function.hpp>
#include <tenon/thread.h>

namespace tenon {

// A thread that, like std::jthread, is asked to stop and joined when its handle is destroyed. It
// keeps its plugin mapped, but does not make a reload wait. It is also asked to stop when the
// plugin is unloaded.
//
// A body that captures anything keeps the object that created it alive, and must end before a
// reload can move that object to new code. Join such a thread in the object's stop hook.
class Thread {
public:
    Thread() = default;

    // Starts the thread. An exception from `body` goes to the runtime's error handler. `label`
    // names the thread in reports.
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

    // request_stop() asks the thread to stop, without waiting. join() waits, without asking it to
    // stop, and returns at once if called by that thread itself.
    void request_stop() const noexcept { tn_thread_request_stop(thread_); }
    void join() const noexcept { tn_thread_join(thread_); }

    // The thread's body calls these to learn whether it has been asked to stop. wait_for_stop()
    // sleeps until the request or the timeout. Both return false on a thread that Tenon did not
    // start.
    static bool stop_requested() noexcept { return tn_thread_wait_for_stop(0); }
    static bool wait_for_stop(detail::Time timeout) noexcept {
        return tn_thread_wait_for_stop(timeout.nanoseconds);
    }

    explicit operator bool() const noexcept { return thread_ != nullptr; }

private:
    tn_thread* thread_ = nullptr;
};

template <> struct detail::HandleTraits<Thread> {
    static constexpr bool starts_afresh = true;
};

} // namespace tenon
