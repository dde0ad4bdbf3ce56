// Waiting, with the gates open, for slow calls to end.
//
// A thread that makes one slow call after another would never give a reload its turn. So a thread
// whose watched call has proved slow is held back as that call ends, for twice as long as the call
// was watched. That is long enough for other calls of about that length to end too. Short calls are
// never held, and neither is a call while a much slower one is running.
#pragma once

#include <vector>

#include "gate/gate.hpp"

namespace tenon::core {

// A call or a hold counts as slow once it has lasted this long.
inline constexpr Clock::duration slow_call = std::chrono::milliseconds(1);

// Returns how long a thread should give way to a reload, after keeping it waiting for `lasted`.
// `longest` is the age of the oldest other thing that the reload is waiting for.
inline Clock::duration time_to_give_way(Clock::duration lasted, Clock::duration longest) noexcept {
    return lasted >= slow_call && 4 * lasted >= longest ? 2 * lasted + slow_call
                                                        : Clock::duration();
}

class CallWatch {
public:
    struct Call {
        Thread* thread;
        int thread_id;
        const tn_frame* frame;
        Clock::time_point since; // It is when the call was first seen.
    };

    // `may_hold` runs on a thread that is being held, under `closings_mutex`. The thread goes on as
    // soon as it returns false.
    CallWatch(std::function<bool()> may_hold, Disturbance& disturbance);
    CallWatch(const CallWatch&) = delete;
    CallWatch& operator=(const CallWatch&) = delete;
    ~CallWatch() { end(); }

    // Begins to watch the outermost selected call of each other thread, and forgets the calls that
    // are no longer selected. Returns the calls, oldest first.
    std::vector<Call> look(const FrameFilter& filter);

    // Stops watching, and lets the held threads go on.
    void end() noexcept;

    // Call this when a frame has ended that is not above the thread's `watched`.
    static void call_has_ended(const tn_frame* frame) noexcept;

private:
    void hold_this_thread(Clock::duration time) noexcept TENON_REQUIRES(closings_mutex);

    const std::function<bool()> may_hold_;
    Disturbance& disturbance_;
    std::vector<Call> calls_ TENON_GUARDED_BY(closings_mutex);
    std::size_t held_threads_ TENON_GUARDED_BY(closings_mutex) = 0;
    bool has_ended_ TENON_GUARDED_BY(closings_mutex) = false;
    CallWatch* next_ TENON_GUARDED_BY(closings_mutex) = nullptr;
};

} // namespace tenon::core
