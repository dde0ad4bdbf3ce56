#include "gate/gate.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/failure.hpp"
#include "base/platform/barrier.hpp"
#include "gate/turn.hpp"

namespace tenon::core {
namespace {

using namespace std::chrono_literals;

// Every gate's `closed` flag is also written under this mutex.
constinit Mutex closings_mutex;

struct Closings {
    Condition reopened;
    std::uint64_t count TENON_GUARDED_BY(closings_mutex) = 0;
    bool is_last_in_force TENON_GUARDED_BY(closings_mutex) = false;
    bool admits_queue_workers TENON_GUARDED_BY(closings_mutex) = false;
};

constinit thread_local bool is_queue_worker = false;

// Waits until `done()` is true, and returns false if the time runs out first. The reload polls so
// that ending a call, which must be cheap, never has to wake it.
template <class Done> bool poll(Clock::time_point until, Done done) {
    for (const Clock::time_point start = Clock::now(); !done();) {
        const Clock::time_point now = Clock::now();
        if (now >= until) return false;
        if (now - start > 20us)
            std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 8, 1ms));
    }
    return true;
}

void shut_out_queue_workers() noexcept {
    const Lock lock(closings_mutex);
    immortal<Closings>().admits_queue_workers = false;
}

} // namespace

std::uint64_t closing_to_wait_for(const tn_frame* frame) noexcept {
    if (is_closing_thread()) return 0;
    const Closings& closings = immortal<Closings>();
    const Lock lock(closings_mutex);
    if (!is_closed(*frame->gate)) return 0;
    // A thread that is already inside a closed gate must go on, because the reload waits for it.
    for (const tn_frame* outer = this_thread->frames; outer != frame; ++outer)
        if (is_closed(*outer->gate)) return 0;
    return closings.admits_queue_workers && is_queue_worker ? 0 : closings.count;
}

void wait_for_reopening(std::uint64_t closing) noexcept {
    Closings& closings = immortal<Closings>();
    const HeldBackScope held_back(closing);
    const Lock lock(closings_mutex);
    while (closings.is_last_in_force && closings.count == closing)
        closings.reopened.wait(closings_mutex);
}

QueueWorkerScope::QueueWorkerScope() noexcept : was_worker_(std::exchange(is_queue_worker, true)) {}

QueueWorkerScope::~QueueWorkerScope() { is_queue_worker = was_worker_; }

ClosedGates::ClosedGates(std::vector<tn_gate*> gates, const std::function<std::size_t()>& pending,
                         Clock::time_point deadline, Clock::duration& pause)
    : gates_(std::move(gates)), pause_(pause) {
    if (is_closing_thread()) fail(TN_WRONG_STATE, "this thread is in the middle of another reload");
    std::ranges::sort(gates_);
    const GateFilter ours = filter();
    const auto is_vacant = [&] { return count_threads_inside(ours) == 0; };
    for (Clock::duration interval = 1ms;;) {
        close(deadline);
        const Clock::time_point until = std::min(Clock::now() + interval, deadline);
        if (poll(until, [&] { return is_vacant() && pending() == 0; })) {
            // A queue's worker could still enter and add work, so shut those out and look again.
            shut_out_queue_workers();
            if (poll(until, is_vacant) && pending() == 0) return;
        }
        const std::size_t waiting = is_vacant() ? pending() : 0;
        watch_calls_inside(ours);
        reopen();

        // Closing again is useless while the calls that were inside still run, so wait for them.
        // They show how long a call can take, and the next attempt waits twice as long.
        const Clock::time_point reopened = Clock::now();
        std::this_thread::sleep_until(std::min(reopened + 500us, deadline));
        poll(deadline, [&] { return !is_watched_call_inside(ours); });
        interval = 2 * std::max(interval, Clock::now() - reopened);

        // If only queued work was in the way, it may be delayed or on a suspended queue. Wait until
        // some of it has run before holding callers back again.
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

void ClosedGates::close(Clock::time_point deadline) {
    Closings& closings = immortal<Closings>();
    {
        const Lock lock(closings_mutex);
        while (closings.is_last_in_force)
            if (!closings.reopened.wait(closings_mutex, deadline) && closings.is_last_in_force)
                fail(TN_TIMED_OUT, "the time ran out while another plugin was reloading");
        closings.is_last_in_force = closings.admits_queue_workers = true;
        this_thread_closing = ++closings.count;
        closed_at_ = Clock::now();
        for (tn_gate* gate : gates_) __atomic_store_n(&gate->closed, 1, __ATOMIC_RELAXED);
    }
    heavy_barrier();
}

GateFilter ClosedGates::filter() const noexcept {
    return [this](const tn_gate* gate) { return std::ranges::binary_search(gates_, gate); };
}

void ClosedGates::reopen() noexcept {
    Closings& closings = immortal<Closings>();
    {
        const Lock lock(closings_mutex);
        for (tn_gate* gate : gates_) __atomic_store_n(&gate->closed, 0, __ATOMIC_RELEASE);
        closings.is_last_in_force = false;
        this_thread_closing = 0;
    }
    pause_ += Clock::now() - closed_at_;
    closings.reopened.notify_all();
}

} // namespace tenon::core
