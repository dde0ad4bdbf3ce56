// Waiting for a moment at which a reload can close its gates without holding callers for long.
//
// The gates stay open while anything slow is in the way. When nothing seems to be, they close for
// an attempt of about a millisecond, and reopen if that turns out to be wrong.
#pragma once

#include "dispatch/held_queues.hpp"
#include "gate/call_watch.hpp"
#include "reload/keeper.hpp"

namespace tenon::core {

// Waits until `done()` is true, and returns false if the time runs out first. A reload polls so
// that ending a call, which must be cheap, never has to wake it.
bool poll_until(Clock::time_point until, const std::function<bool()>& done);

class Waiting {
public:
    struct Options {
        Clock::duration timeout{};
        Queue* queue = nullptr; // If set, the gates are closed by a task of this queue.
        // If this is set and returns true, the reload stops waiting and fails.
        std::function<bool()> is_cancelled{};
    };

    Waiting(tn_runtime& runtime, const Replacements& replacements, const AffectedClasses& classes,
            const Options& options, Clock::time_point deadline, tn_report& report);
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting();

    // Waits until nothing is in the way, and runs `behind_gates` while the gates are closed and the
    // objects' queues are held. If that has run, `afterwards` follows on the same thread with the
    // gates open, even if it has thrown. Fails at the deadline, naming what is in the way.
    void run(const std::function<void()>& behind_gates, const std::function<void()>& afterwards);

    // The remaining public functions are for the `behind_gates` callback of run() to use.

    Keeper& keeper() const noexcept { return *keeper_; }
    HeldQueues& queues() noexcept { return queues_; }
    Clock::duration patience() const noexcept { return patience_; }

    // Returns true if no other thread is in a call that the reload must wait for.
    bool is_vacant() const noexcept;

    // Counts the objects' queued work that has not finished.
    std::size_t pending_work() const noexcept;

    // Counts the functions that the plugins have made on threads of their own; see makes_strays().
    std::size_t stray_functions() const noexcept;

    std::string describe_obstacles();

private:
    bool attempt(const std::function<void()>& behind_gates,
                 const std::function<void()>& afterwards);
    bool shut_everyone_out(ClosedGates& gates);
    bool drain_work(Clock::time_point start);
    bool find_more_queues();
    void set_doors(bool are_closed) const noexcept;

    void look();
    bool seems_ready() const noexcept;
    void after_failed_attempt();
    bool attempt_on(Queue& queue, const std::function<bool()>& attempt_here);
    Queue* queue_for_attempts();
    bool may_hold_this_thread() const noexcept;
    void run_main_queue_if_needed(Clock::time_point until);
    void check_deadline(Clock::time_point deadline);

    std::size_t awaited_work() const noexcept;
    std::size_t finished_work() const noexcept;
    std::size_t hold_count() const noexcept;

    tn_runtime& runtime_;
    const AffectedClasses& classes_;
    const Options& options_;
    tn_report& report_;
    const Clock::time_point began_ = Clock::now();
    const Clock::time_point deadline_;
    const Clock::duration patience_;
    const Thread* const caller_ = this_thread;

    std::vector<tn_plugin*> held_plugins_;
    const std::shared_ptr<Keeper> keeper_;
    const FrameFilter is_in_the_way_;
    HeldQueues queues_;
    ExternalRef<Queue> main_queue_;
    // The queue whose task closes the gates, or null if the thread that called run() does.
    std::atomic<const Queue*> landing_ = nullptr;

    // What the last look() has found.
    std::vector<CallWatch::Call> calls_;
    Clock::duration longest_obstacle_{};

    // After half the timeout, work and calls that only a stop hook can end are no longer awaited.
    std::atomic<bool> relies_on_stop_hooks_ = false;

    // If queued work was left when an attempt to close the gates failed, the next attempt waits
    // until finished_work() reaches `awaited_finished_`. It then lets work drain for `drain_time_`,
    // which is about twice as long as that wait.
    std::optional<std::size_t> awaited_finished_;
    Clock::duration drain_time_ = slow_call;
    Clock::time_point failed_at_;

    // This field comes last so that it is destroyed first: the threads that it holds back use the
    // other fields.
    CallWatch watch_;
};

} // namespace tenon::core
