// Shares one event loop of Cap'n Proto between all threads.
//
// Cap'n Proto's objects may be used only "in the loop", which means by the one thread that is
// running the loop, called the driver. Handing each call to a dedicated thread and back would
// double its time. So a thread that has to wait anyway drives the loop itself, if no other does. A
// standby thread takes over when nobody has looked for input for a millisecond.
//
// Code in the loop must not block, and must not run users' code or release what may run it.
#pragma once

#include <vector>

#include <kj/async-unix.h>
#include <kj/function.h>

#include "remote/common.hpp"

namespace tenon::remote {

class Loop {
public:
    using Task = kj::Function<void()>;

    // A thread waits with one of these. An idle waiter expects nothing in particular, and so gives
    // the loop up to any thread that has had work more recently.
    class Waiter {
    public:
        explicit Waiter(bool is_idle = false) noexcept : is_idle_(is_idle) {}

    private:
        friend Loop;
        const bool is_idle_;
        bool is_woken_ = false;
        bool may_drive_ = false;
        Condition changed_;
    };

    // The loop is never destroyed. The child of a fork gets a new one.
    static Loop& get();

    // Returns true in the child of a fork, for the parent's loop. That loop runs no tasks.
    bool is_inherited() const noexcept { return forks_ != core::forks::depth(); }

    // These run tasks in the loop, in the order of the calls. post() has the task run at once, but
    // may return sooner. post_lazily() leaves the task for a few milliseconds, so that a message
    // that it sends can share a system call with the next. run() waits, and passes exceptions on.
    void post(Task task);
    void post_lazily(Task task);
    void run(const std::function<void()>& task);

    // Returns true once wake() has been called for the waiter, or false at the deadline.
    bool wait(Waiter& waiter, Clock::time_point deadline);
    void wake(Waiter& waiter) noexcept;

    // Use this only in the loop.
    kj::UnixEventPort& port() noexcept { return port_; }

    // Has each driver call `prepare` before it runs the loop.
    void prepare_drivers_with(void (*prepare)()) noexcept { prepare_ = prepare; }

private:
    struct Posted {
        Task task;
        bool is_lazy;
    };

    Loop();
    void stand_by();
    void drive(Waiter* waiter, Clock::time_point deadline) TENON_REQUIRES(mutex_);
    void run_ready_work() TENON_REQUIRES(mutex_);
    void look_for_input(Clock::time_point deadline) TENON_REQUIRES(mutex_);
    void sleep(Waiter& waiter, Clock::time_point deadline) TENON_REQUIRES(mutex_);
    void find_next_driver() TENON_REQUIRES(mutex_);
    void interrupt_driver() TENON_REQUIRES(mutex_);
    void wake_standby() TENON_REQUIRES(mutex_);

    const std::uint32_t forks_ = core::forks::depth();
    std::atomic<void (*)()> prepare_ = nullptr;

    // Only the driver uses these.
    kj::UnixEventPort port_;
    kj::EventLoop events_{port_};
    std::vector<Posted> running_;
    kj::Promise<void> alarm_ = nullptr;
    Clock::time_point alarm_time_;

    Mutex mutex_;
    std::vector<Posted> posted_ TENON_GUARDED_BY(mutex_);
    bool has_driver_ TENON_GUARDED_BY(mutex_) = false;
    bool is_driver_blocked_ TENON_GUARDED_BY(mutex_) = false;
    Waiter* driver_ TENON_GUARDED_BY(mutex_) = nullptr; // It is null if the driver does not wait.
    std::vector<Waiter*> sleepers_ TENON_GUARDED_BY(mutex_); // These want to drive, the last first.
    std::uint64_t looks_for_input_ TENON_GUARDED_BY(mutex_) = 0;
    Waiter standby_ TENON_GUARDED_BY(mutex_){true};
    bool is_standby_needed_ TENON_GUARDED_BY(mutex_) = false;
    // While one driver stays for long, the standby rests instead of ticking.
    bool is_standby_resting_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::remote
