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

// A call, or a hold on a plugin (tn_hold), counts as slow once it has lasted this long.
inline constexpr Clock::duration slow_call = std::chrono::milliseconds(1);

// Returns how long to hold a thread back after its call has kept a reload waiting for `lasted`.
// Returns zero if the call was short, or much shorter than `longest`, which is the age of the
// oldest other thing that the reload is waiting for.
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
        Clock::time_point since; // When look() first saw the call.
    };

    // The watch holds a thread back after a slow call only while `may_hold` returns true.
    // `may_hold` runs on that thread, under `closings_mutex`.
    CallWatch(std::function<bool()> may_hold, Disturbance& disturbance);
    CallWatch(const CallWatch&) = delete;
    CallWatch& operator=(const CallWatch&) = delete;
    ~CallWatch() { end(); }

    // Watches each other thread's outermost call that `filter` selects, and forgets all other
    // calls. Returns the watched calls, oldest first.
    std::vector<Call> look(const FrameFilter& filter);

    // Stops watching, and lets the held threads go on.
    void end() noexcept;

    // Call this when the calling thread has left `frame`, if that frame is, or encloses, the
    // watched call that Thread::watched points to. The thread may be held back here, so that a
    // waiting reload can close its gates.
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
