// Chooses the thread that serves each request, and runs other work that may not run in the loop.
//
// A request that a call has caused runs on the thread that waits for that call, as a callback in
// one process would. Any other request gets a worker thread of its own, since it may block for
// long.
#pragma once

#include <deque>

#include "remote/loop.hpp"

namespace tenon::remote {

// Sets the number that the calling thread's requests carry, until the end of the scope.
class Chain {
public:
    explicit Chain(std::uint64_t number) noexcept;
    Chain(const Chain&) = delete;
    Chain& operator=(const Chain&) = delete;
    ~Chain();

    // Returns zero if the thread is serving no request.
    static std::uint64_t current() noexcept;
    // Returns the current number, or else a new one that no peer can guess.
    static std::uint64_t current_or_new() noexcept;

private:
    const std::uint64_t outer_;
};

class Workers {
public:
    using Job = kj::Function<void()>;

    // The place where one thread waits, and is given jobs meanwhile.
    struct Seat {
        explicit Seat(bool is_idle = false) noexcept : waiter(is_idle) {}

        Loop::Waiter waiter;
        std::uint64_t chain = 0;
        std::vector<Job> jobs; // The mutex of Workers guards the jobs.
    };

    // The workers are never destroyed. The child of a fork gets new ones.
    static Workers& get();

    // Has a thread run the job: the one that waits for an earlier request of `chain`, or else the
    // main thread if that is asked for and is serving, or else a worker.
    void submit(Job job, std::uint64_t chain = 0, bool is_for_main_thread = false);

    // Gives the seat the jobs of its chain from now on. Call wait() afterwards.
    void expect_callbacks(Seat& seat);

    // Runs the seat's jobs until `is_done` is set and the seat has been woken. Returns
    // false if `timeout` passes first, not counting the time that the jobs take.
    // Unless `interruption` is null, the host may end the wait early, with an error that is stored
    // there.
    bool wait(Seat& seat, const std::atomic<bool>& is_done, Clock::duration timeout,
              tn_error** interruption = nullptr);

    // Returns how many jobs the calling thread is running inside wait().
    static std::size_t nesting() noexcept;

    // Runs the jobs that are for the main thread, until stop_serving() is called.
    void serve_as_main_thread();
    void stop_serving();

    // Waits until no worker has a job, or until the deadline.
    void wait_until_idle(Clock::time_point deadline);

    Loop& loop;

private:
    explicit Workers(Loop& shared) noexcept : loop(shared) {}
    void work();
    void run_jobs(Seat& seat) TENON_REQUIRES(mutex_);

    Mutex mutex_;
    std::vector<Seat*> callers_ TENON_GUARDED_BY(mutex_);
    std::vector<Seat*> idle_ TENON_GUARDED_BY(mutex_); // The last has had work most recently.
    std::deque<Job> backlog_ TENON_GUARDED_BY(mutex_);
    std::size_t count_ TENON_GUARDED_BY(mutex_) = 0;
    Condition has_become_idle_;
    Seat main_{true};
    bool has_stopped_serving_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::remote
