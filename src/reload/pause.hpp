// Stops and starts the objects that a reload moves, behind its closed gates.
#pragma once

#include "dispatch/timeout.hpp"
#include "reload/waiting.hpp"

namespace tenon::core {

class Pause {
public:
    Pause(const AffectedClasses& classes, Waiting& waiting);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

    // Stops the objects, newest first, and waits for their threads' calls and their queued work to
    // end. It may be called again until the objects are given new states.
    void stop_objects();

    // Calling a stopped object during a reload starts it again. This stops the objects that have
    // been restarted in that way since stop_objects().
    void stop_restarted_objects();

    // Fails if a stray function still exists. A stray has no known home, so it may point into any
    // object's old state. Call this after all the stop hooks.
    void check_no_stray_functions();

    // Waits for the calls that other threads were allowed to make through the closed gates while
    // hooks ran. Fails if they do not end in time.
    void wait_until_vacant();

    // Marks each object whose new code has start or stop hooks as waiting for start_objects(). Call
    // it after the objects have been given their new states, before any other code runs.
    void expect_new_hooks();

    // Starts the objects, oldest first, and fails at the first error.
    void start_objects();

    // These two functions undo a reload that has failed. They report hooks' errors to the error
    // handler, and go on.
    void stop_new_states() noexcept;
    void restart_old_states() noexcept;

    // Runs users' code other than an object's start or stop hook. If it gets stuck, errors call it
    // "the `hook` of `type`".
    template <class Code> void run_hook(const char* hook, const std::string& type, Code code) {
        const HookScope scope(*this, hook, type, nullptr);
        code();
    }

    // Gives the caller the references to the objects, to release once the gates are open.
    std::vector<OwnedValue> take_references() noexcept { return std::move(objects_); }

private:
    // A timer that breaks deadlocks between a hook and the queues that the reload has suspended. If
    // the hook is joining a thread that is blocked in sync() on one of those queues, the timer
    // unblocks that thread. If the hook runs for too long, the timer resumes the queues.
    struct Watchdog final : Timeout {
        explicit Watchdog(Waiting& of) : waiting(of) {}
        void expire() noexcept override TENON_REQUIRES(manager_access);

        Waiting& waiting;
    };

    class HookScope {
    public:
        HookScope(Pause& pause, const char* hook, const std::string& type,
                  const Object* object) noexcept;
        HookScope(const HookScope&) = delete;
        HookScope& operator=(const HookScope&) = delete;
        ~HookScope();

    private:
        Pause& pause_;
    };

    bool find_objects();
    template <class Code> void run_on(Object& object, const char* hook, Code code);
    void resume(Object& object) const;
    void stop(Object& object);
    void destroy_dropped_objects();
    bool has_settled();
    void check_settling_time(Clock::time_point& deadline) const;
    bool wait_for_admitted_calls() noexcept;
    bool finish_own_work() noexcept;
    [[noreturn]] void time_out();

    const AffectedClasses& classes_;
    Waiting& waiting_;
    Keeper& keeper_;
    std::optional<Watchdog> watchdog_;
    // The moving objects that have start or stop hooks, oldest first.
    std::vector<OwnedValue> objects_;
    // True if another thread may have been let through the closed gates, and still be in its call.
    bool has_admitted_ = false;
};

} // namespace tenon::core
