#include "object/code/gate.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/platform/barrier.hpp"
#include "base/turn.hpp"

namespace tenon::core {
namespace {

using namespace std::chrono_literals;

// Every `closed` flag changes under this mutex.
struct Door {
    std::mutex mutex;
    std::condition_variable reopened;
    std::uint64_t openings = 0;
    bool in_use = false;
    bool admits_queues = false;
};

constinit thread_local bool closing = false;

// Polling means that leaving a call never has anyone to wake. False if the time runs out.
template <class Done> bool poll(Clock::time_point until, Done done) {
    for (const Clock::time_point start = Clock::now(); !done();) {
        const Clock::time_point now = Clock::now();
        if (now >= until) return false;
        if (now - start > 20us)
            std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 8, 1ms));
    }
    return true;
}

} // namespace

tn_frame* push_frame_slow(const tn_gate* gate, tn_object* object) {
    const Thread& thread = attach_thread();
    if (tn_this_thread.top >= thread.frames + limits::call_depth)
        fail(TN_LIMIT, "calls nest {} deep at most", limits::call_depth);
    return push_frame_regardless(gate, object);
}

tn_frame* push_frame_regardless(const tn_gate* gate, tn_object* object) noexcept {
    if (guard(nullptr, attach_thread) != TN_OK)
        fatal("there is no memory for a thread's call records");
    tn_frame* const frame = tn_this_thread.top;
    push_frame_at(frame, gate, object);
    light_barrier();
    return frame;
}

bool pass_or_wait(tn_frame* frame) noexcept {
    if (closing) return true;
    Door& door = immortal<Door>();
    std::unique_lock lock(door.mutex);
    // A thread that is already inside must go on, because the closer is waiting for it.
    const auto at_closed_gate = [](const tn_frame& outer) { return is_closed(*outer.gate); };
    if (!at_closed_gate(*frame) || std::any_of(this_thread->frames, frame, at_closed_gate) ||
        (door.admits_queues && this_thread->drains_queues))
        return true;
    const std::uint64_t openings = door.openings;
    lock.unlock();
    tn_leave(frame);
    wait_for_reopening(openings);
    return false;
}

void wait_at_gate(tn_frame* frame) noexcept {
    const tn_frame call = *frame;
    while (is_closed(*call.gate) && !pass_or_wait(frame))
        push_frame_regardless(call.gate, call.object);
}

bool is_closing_thread() noexcept { return closing; }

// Only the closing thread changes the count.
std::optional<std::uint64_t> this_threads_closing() noexcept {
    return closing ? std::optional(immortal<Door>().openings) : std::nullopt;
}

void wait_for_reopening(std::uint64_t openings) noexcept {
    Door& door = immortal<Door>();
    note_held_back(openings + 1);
    std::unique_lock lock(door.mutex);
    door.reopened.wait(lock, [&] { return door.openings != openings; });
    lock.unlock();
    note_held_back(0);
}

ClosedGates::ClosedGates(std::vector<tn_gate*> gates, const std::function<std::size_t()>& pending,
                         Clock::time_point deadline, Clock::duration& pause)
    : gates_(std::move(gates)), pause_(pause) {
    if (closing) fail(TN_WRONG_STATE, "this thread is in the middle of another reload");
    std::ranges::sort(gates_);
    const GateFilter ours = filter();
    const auto is_vacant = [&] { return count_threads_inside(ours) == 0; };
    for (Clock::duration interval = 1ms;;) {
        close(deadline);
        const Clock::time_point until = std::min(Clock::now() + interval, deadline);
        // Only the last look at `pending` is exact: nobody is inside then to add to it.
        if (poll(until, [&] { return is_vacant() && pending() == 0; })) {
            shut_out_queues();
            if (poll(until, is_vacant) && pending() == 0) return;
        }
        const std::size_t waiting = is_vacant() ? pending() : 0;
        watch_calls_inside(ours);
        reopen();

        // Closing again is of no use while those calls run, and they show how long a call can be.
        const Clock::time_point reopened = Clock::now();
        std::this_thread::sleep_until(std::min(reopened + 500us, deadline));
        poll(deadline, [&] { return !is_watched_call_inside(ours); });
        interval = 2 * std::max(interval, Clock::now() - reopened);

        // Nor is it while work waits for its time, or on a queue that stands still.
        if (waiting > 0) poll(deadline, [&] { return pending() < waiting; });
        if (Clock::now() < deadline) continue;
        if (const std::size_t left = pending(); left > 0)
            fail(TN_TIMED_OUT,
                 "the time ran out with {} queued task{} of its objects unfinished; a queue may be "
                 "suspended, or need this thread",
                 left, left == 1 ? "" : "s");
        fail(TN_TIMED_OUT, "the time ran out with a thread still running its code");
    }
}

void ClosedGates::shut_out_queues() noexcept {
    Door& door = immortal<Door>();
    const std::lock_guard lock(door.mutex);
    door.admits_queues = false;
}

void ClosedGates::close(Clock::time_point deadline) {
    Door& door = immortal<Door>();
    std::unique_lock lock(door.mutex);
    if (!door.reopened.wait_until(lock, deadline, [&] { return !door.in_use; }))
        fail(TN_TIMED_OUT, "the time ran out while another plugin was reloading");
    door.in_use = door.admits_queues = closing = true;
    note_closing(door.openings + 1);
    closed_at_ = Clock::now();
    for (tn_gate* gate : gates_) __atomic_store_n(&gate->closed, 1, __ATOMIC_RELAXED);
    lock.unlock();
    heavy_barrier();
}

GateFilter ClosedGates::filter() const noexcept {
    return [this](const tn_gate* gate) { return std::ranges::binary_search(gates_, gate); };
}

void ClosedGates::reopen() noexcept {
    Door& door = immortal<Door>();
    {
        const std::lock_guard lock(door.mutex);
        for (tn_gate* gate : gates_) __atomic_store_n(&gate->closed, 0, __ATOMIC_RELEASE);
        door.in_use = closing = false;
        note_closing(0);
        ++door.openings;
    }
    pause_ += Clock::now() - closed_at_;
    door.reopened.notify_all();
}

} // namespace tenon::core

tn_frame* tn_enter_slow(tn_object* object, tn_frame* pushed, tn_error** error) noexcept {
    using namespace tenon::core;
    if (pushed) {
        wait_at_gate(pushed);
        return pushed;
    }
    tn_frame* frame = nullptr;
    guard(error, [&] { frame = enter(*object->gate, object); });
    return frame;
}
