// Waiting for a moment at which a reload can close its gates without holding callers for long.
//
// The gates stay open while anything slow is in the way. When nothing seems to be, they close for
// an attempt of about a millisecond, and reopen if that turns out to be wrong.
#pragma once

#include "base/poll.hpp"
#include "dispatch/held_queues.hpp"
#include "gate/call_watch.hpp"
#include "reload/backlog.hpp"
#include "reload/keeper.hpp"

namespace tenon::core {

class Waiting {
public:
    struct Options {
        Clock::duration timeout{};
        Queue* queue = nullptr; // If set, the gates are closed by a task of this queue.
        // If this is set and returns true, the reload stops waiting and fails.
        std::function<bool()> is_cancelled{};

        // Returns how long one hook may take, which is limited even if the reload is not to wait.
        Clock::duration patience() const noexcept {
            return timeout.count() > 0 ? timeout : Clock::duration(std::chrono::seconds(5));
        }
    };

    Waiting(tn_runtime& runtime, const Replacements& replacements, const AffectedClasses& classes,
            const Options& options, Clock::time_point deadline, Backlog backlog, tn_report& report);
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting();

    // Waits until no call, hold or queued work delays the reload, and then runs `behind_gates` with
    // the gates closed and the moving objects' queues held. Once `behind_gates` has returned or
    // thrown, the gates reopen and `afterwards` runs on the same thread. Fails at the deadline,
    // naming what the reload was still waiting for.
    void run(const std::function<void()>& behind_gates, const std::function<void()>& afterwards);

    // The remaining public functions are for the `behind_gates` callback of run() to use.

    Keeper& keeper() const noexcept { return *keeper_; }
    HeldQueues& queues() noexcept { return queues_; }
    Clock::duration patience() const noexcept { return patience_; }

    // Returns true if no other thread is in a call that the reload must wait for.
    bool is_vacant() const noexcept;

    // Counts the unfinished queued work of the objects that the reload moves, and the unfinished
    // stray tasks of the reloaded plugins.
    std::size_t pending_work() const noexcept;

    // Counts the reloaded plugins' stray functions that still exist: capturing functions that were
    // made on a thread that Tenon did not start. See makes_strays().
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
    Backlog backlog_; // This is a copy, because threads that `watch_` holds back read it.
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

    // look() sets these to the running calls that the reload must wait for, and to the age of the
    // oldest of those calls or of any hold on the plugins.
    std::vector<CallWatch::Call> calls_;
    Clock::duration longest_obstacle_{};

    // Becomes true after half the timeout, or 2.5 s at most. The reload then stops waiting for
    // tasks that keep submitting each other, if a stop hook might end them.
    std::atomic<bool> relies_on_stop_hooks_ = false;

    // If an attempt to close the gates fails with queued work left, the next attempt is put off
    // until that much work has finished, which is when finished_work() reaches `awaited_finished_`.
    // `drain_time_` is then set to about twice the time since `failed_at_`. It limits how long the
    // next attempt lets queued work run behind the closed gates.
    std::optional<std::size_t> awaited_finished_;
    Clock::duration drain_time_ = slow_call;
    Clock::time_point failed_at_;

    // This field comes last so that it is destroyed first: the threads that it holds back use the
    // other fields.
    CallWatch watch_;
};

} // namespace tenon::core
