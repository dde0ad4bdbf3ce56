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

    // Stops the objects, newest first, and waits until their own threads and work have left them.
    // It may be called again, as long as there are no new states.
    void stop_objects();

    // Stops the objects that calls from hooks have started again since stop_objects().
    void stop_restarted_objects();

    // Fails if a stray function is left; see makes_strays(). Call it after all the stop hooks.
    void check_no_stray_functions();

    // Waits for the calls that have passed the gates while hooks ran.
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
    // A timer that breaks deadlocks between a hook and the queues that the reload has suspended. It
    // ends the sync() calls of the thread that the hook is joining, and resumes the queues once the
    // hook is stuck.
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
    bool has_admitted_ = false; // Another thread may have passed the gates.
};

} // namespace tenon::core
